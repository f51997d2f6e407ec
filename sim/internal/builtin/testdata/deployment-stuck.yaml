steps:
  - say: A Deployment starts
    create:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 4
          progressDeadlineSeconds: 8
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
  - say: A bad image stops the rollout at its bounds
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: never-ready}]}}}}
  - say: Both ReplicaSets grow in proportion
    patch: apps/v1 Deployment web
    with: {spec: {replicas: 8}}
  - say: A good image ends it
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: v2}]}}}}
