steps:
  - say: Three workloads run
    create:
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: v1}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: task, finalizers: [example.com/hold]}
        spec:
          backoffLimit: 0
          template:
            spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}
  - say: A Job does not count the Pod that goes with it
    delete: batch/v1 Job task
    policy: Foreground
  - say: A StatefulSet releases a Pod, whose name it then lacks
    patch: v1 Pod db-1
    with: {metadata: {labels: {app: other}}}
  - say: The rest of that Pod's batch is still replaced
    delete: v1 Pod db-2
  - say: The name is free again
    delete: v1 Pod db-1
  - say: The kubelet stops
    kubelet: false
  - say: A ReplicaSet's Pod is terminating
    delete: v1 Pod web-* phase=Running
  - say: It is not released
    patch: v1 Pod web-* phase=Running
    with: {metadata: {labels: {app: other}}}
