resource: horizontalpodautoscalers
base:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    maxReplicas: 5
edits:
  - spec: {minReplicas: 2}
  - spec: {minReplicas: 0}
  - spec: {maxReplicas: 1}
  - spec: {maxReplicas: 0}
  - spec: {scaleTargetRef: {name: ""}}
  - spec: {targetCPUUtilizationPercentage: 50}
subresources:
  status:
    - status: {currentReplicas: 1, desiredReplicas: 2}
