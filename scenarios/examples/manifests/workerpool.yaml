apiVersion: example.com/v1
kind: WorkerPool
metadata:
  name: workers
spec:
  replicas: 2
