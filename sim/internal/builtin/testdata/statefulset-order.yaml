steps:
  - say: Only a parallel set gets past an unready Pod
    create:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: ordered}
        spec:
          replicas: 2
          selector: {matchLabels: {app: ordered}}
          template:
            metadata: {labels: {app: ordered}}
            spec: {containers: [{name: main, image: never-ready}]}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: parallel}
        spec:
          replicas: 2
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: parallel}}
          template:
            metadata: {labels: {app: parallel}}
            spec: {containers: [{name: main, image: never-ready}]}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 2
          updateStrategy: {type: OnDelete}
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: v1}]}
  - say: A set that updates on deletion waits
    patch: apps/v1 StatefulSet db
    with: {spec: {template: {spec: {containers: [{name: main, image: v2}]}}}}
  - say: It updates the deleted Pod
    delete: v1 Pod db-1
  - say: And then the other
    delete: v1 Pod db-0
