resource: horizontalpodautoscalers
base:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    maxReplicas: 5
edits:
  - spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 3600, policies: [{type: Pods, value: 1, periodSeconds: 1800}]}}}
  - spec: {minReplicas: 2}
  - spec: {minReplicas: 0}
  - spec: {maxReplicas: 1}
  - spec: {maxReplicas: 0}
  - spec: {scaleTargetRef: {name: ""}}
  - spec: {metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}]}
  - spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
subresources:
  status:
    - status: {currentReplicas: 1, desiredReplicas: 2}
probed: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]}}
