steps:
  - say: Jobs fail, each in its way
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: backoff}
        spec:
          backoffLimit: 1
          template:
            metadata: {labels: {app: backoff}}
            spec: {restartPolicy: Never, containers: [{name: main, image: fails}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: deadline}
        spec:
          activeDeadlineSeconds: 3
          template:
            metadata: {labels: {app: deadline}}
            spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: policy}
        spec:
          podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}
          template:
            metadata: {labels: {app: policy}}
            spec: {restartPolicy: Never, containers: [{name: main, image: fails}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: per-index}
        spec:
          completions: 2
          parallelism: 2
          completionMode: Indexed
          backoffLimitPerIndex: 1
          template:
            metadata: {labels: {app: per-index}}
            spec: {restartPolicy: Never, containers: [{name: main, image: first-fails}]}
  - say: A success policy ends a Job early
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: leader}
        spec:
          completions: 2
          parallelism: 2
          completionMode: Indexed
          successPolicy: {rules: [{succeededIndexes: "0"}]}
          template:
            metadata: {labels: {app: leader}}
            spec: {restartPolicy: Never, containers: [{name: main, image: first-succeeds}]}
