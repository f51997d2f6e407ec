steps:
  - say: A StatefulSet and a DaemonSet
    create: &workloads
      - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}}, template: {metadata: {labels: {app: agent}}, spec: {nodeSelector: {kubernetes.io/hostname: node-1}, containers: [{name: main, image: v1}]}}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: v2}]}}}}
  - say: A finalizer holds the DaemonSet's revision
    patch: apps/v1 ControllerRevision agent-*
    with: {metadata: {finalizers: [example.com/hold]}}
    delete: apps/v1 DaemonSet agent
  - say: And the StatefulSet's
    patch: apps/v1 ControllerRevision db-*
    with: {metadata: {finalizers: [example.com/hold]}}
    delete: apps/v1 ControllerRevision db-*
  - say: That one is orphaned
    delete: apps/v1 StatefulSet db
    policy: Orphan
  - say: Both are made again, and use the terminating revisions with no collision
    create: *workloads
  - say: A StatefulSet that a finalizer holds
    create:
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: log, finalizers: [example.com/hold]}, spec: {replicas: 0, selector: {matchLabels: {app: log}}, template: {metadata: {labels: {app: log}}, spec: {containers: [{name: main, image: v3}]}}}}
  - say: It orphans its revision
    delete: apps/v1 StatefulSet log
    policy: Orphan
  - say: Once the orphan has gone, it makes another
    delete: apps/v1 ControllerRevision log-*
