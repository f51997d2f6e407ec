steps:
  - say: A budget allows what its workload can spare
    create:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 3
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
  - say: A stricter budget allows nothing
    patch: policy/v1 PodDisruptionBudget web
    with: {spec: {minAvailable: 3}}
  - say: A budget by unavailability
    patch: policy/v1 PodDisruptionBudget web
    with: {spec: {minAvailable: null, maxUnavailable: 2}}
