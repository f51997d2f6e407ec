resource: priorityclasses
clusterScoped: true
base:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  value: 100
edits:
  - value: 200
  - description: important
  - preemptionPolicy: Never
