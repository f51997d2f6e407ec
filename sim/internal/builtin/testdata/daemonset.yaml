steps:
  - say: Every node gets a Pod
    create:
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec: {containers: [{name: main, image: v1}]}
  - say: It rolls
    patch: apps/v1 DaemonSet agent
    with: {spec: {template: {spec: {containers: [{name: main, image: v2}]}}}}
  - say: It rolls with a surge
    patch: apps/v1 DaemonSet agent
    with: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, template: {spec: {containers: [{name: main, image: v3}]}}}}
  - say: It goes
    delete: apps/v1 DaemonSet agent
  - say: A selector narrows the nodes
    create:
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec: {nodeSelector: {kubernetes.io/hostname: node-2}, containers: [{name: main, image: v1}]}
