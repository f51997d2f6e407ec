steps:
  - say: A Deployment starts
    create:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          strategy: {type: Recreate}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
  - say: It is recreated
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: v2}]}}}}
  - say: It leaves its ReplicaSets behind
    delete: apps/v1 Deployment web
    policy: Orphan
  - say: Its successor adopts them
    create:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 1
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v2}]}
