steps:
  - say: A suspended Job makes no Pods
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: work}
        spec:
          suspend: true
          parallelism: 2
          template:
            metadata: {labels: {app: work}}
            spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}
  - say: It resumes
    patch: batch/v1 Job work
    with: {spec: {suspend: false}}
  - say: It shrinks
    patch: batch/v1 Job work
    with: {spec: {parallelism: 1}}
  - say: A deleted Pod counts as failed
    delete: v1 Pod work-*
  - say: It is suspended again
    patch: batch/v1 Job work
    with: {spec: {suspend: true}}
  - say: It is resumed past a deadline that counts from its last start
    patch: batch/v1 Job work
    with: {spec: {suspend: false, activeDeadlineSeconds: 1}}
