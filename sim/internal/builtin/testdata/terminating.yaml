steps:
  - say: A DaemonSet, a StatefulSet and a Job that waits for its Pods to end
    create:
      - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}}, template: {metadata: {labels: {app: agent}, finalizers: [example.com/hold]}, spec: {nodeSelector: {kubernetes.io/hostname: node-1}, containers: [{name: main, image: v1}]}}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, finalizers: [example.com/hold]}, spec: {selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: v2}]}}}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: work}, spec: {podReplacementPolicy: Failed, template: {spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}}}}
  - say: A terminating StatefulSet still counts its Pods
    delete: apps/v1 StatefulSet db
    policy: Foreground
  - say: A daemon that is terminating still counts as ready
    kubelet: false
    delete: v1 Pod agent-*
  - say: A Job that fails counts its Pod before that has ended
    patch: batch/v1 Job work
    with: {spec: {activeDeadlineSeconds: 1}}
  - say: A daemon that has stopped is replaced, though a finalizer holds it
    kubelet: true
