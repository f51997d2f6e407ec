steps:
  - say: A Deployment starts
    create:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, annotations: {team: shop}}
        spec:
          replicas: 2
          revisionHistoryLimit: 1
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
  - say: It grows
    patch: apps/v1 Deployment web
    with: {spec: {replicas: 3}}
  - say: It rolls
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: v2}]}}}}
  - say: It rolls back
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: v1}]}}}}
  - say: Its history is pruned
    patch: apps/v1 Deployment web
    with: {spec: {template: {spec: {containers: [{name: main, image: v3}]}}}}
  - say: Paused, it scales but does not roll
    patch: apps/v1 Deployment web
    with: {spec: {paused: true, replicas: 1, template: {spec: {containers: [{name: main, image: v4}]}}}}
  - say: It resumes
    patch: apps/v1 Deployment web
    with: {spec: {paused: false}}
  - say: It goes in the foreground
    delete: apps/v1 Deployment web
    policy: Foreground
