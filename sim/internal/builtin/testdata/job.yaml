steps:
  - say: Jobs complete
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: plain}
        spec:
          completions: 3
          parallelism: 2
          template:
            metadata: {labels: {app: plain}}
            spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: indexed}
        spec:
          completions: 3
          parallelism: 2
          completionMode: Indexed
          template:
            metadata: {labels: {app: indexed}}
            spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: expiring}
        spec:
          ttlSecondsAfterFinished: 1
          template:
            metadata: {labels: {app: expiring}}
            spec: {restartPolicy: Never, containers: [{name: main, image: v1}]}
  - say: A Job takes its Pods along
    delete: batch/v1 Job plain
  - say: Or it leaves them
    delete: batch/v1 Job indexed
    policy: Orphan
