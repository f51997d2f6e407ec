apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: compute
spec:
  rayVersion: 2.52.0
  headGroupSpec:
    template:
      spec:
        restartPolicy: Never
        containers: [{name: ray-head, image: rayproject/ray:2.52.0}]
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 0
      maxReplicas: 5
      template:
        spec:
          restartPolicy: Never
          containers: [{name: ray-worker, image: rayproject/ray:2.52.0}]
