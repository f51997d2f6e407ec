apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: training
spec:
  failurePolicy:
    maxRestarts: 1
  replicatedJobs:
    - name: driver
      replicas: 1
      template:
        spec:
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: driver}]
    - name: workers
      replicas: 2
      template:
        spec:
          backoffLimit: 1
          parallelism: 1
          completions: 1
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: worker}]
