steps:
  - say: A StatefulSet starts
    create:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 3
          serviceName: db
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: v1}]}
  - say: It rolls down to its partition
    patch: apps/v1 StatefulSet db
    with: {spec: {updateStrategy: {rollingUpdate: {partition: 2}}, template: {spec: {containers: [{name: main, image: v2}]}}}}
  - say: Below the partition a Pod comes back as it was
    delete: v1 Pod db-0
  - say: It rolls to the end
    patch: apps/v1 StatefulSet db
    with: {spec: {updateStrategy: {rollingUpdate: {partition: 0}}}}
  - say: It rolls back
    patch: apps/v1 StatefulSet db
    with: {spec: {template: {spec: {containers: [{name: main, image: v1}]}}}}
  - say: Its ordinals move
    patch: apps/v1 StatefulSet db
    with: {spec: {replicas: 2, ordinals: {start: 2}}}
  - say: It leaves its Pods behind
    delete: apps/v1 StatefulSet db
    policy: Orphan
  - say: Its successor adopts them
    create:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 2
          serviceName: db
          ordinals: {start: 2}
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: v1}]}
