steps:
  - say: A Pod has no owner
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: main, image: v1}]}}
  - say: A ReplicaSet adopts it
    create:
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
  - say: It releases a Pod that no longer matches
    patch: v1 Pod stray
    with: {metadata: {labels: {app: other}}}
  - say: It replaces a deleted Pod
    delete: v1 Pod web-*
  - say: It reports Pods that are refused
    create:
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: refused}
        spec:
          selector: {matchLabels: {app: refused}}
          template:
            metadata: {labels: {app: refused}}
            spec: {priorityClassName: missing, containers: [{name: main, image: v1}]}
