# A patch of shards.yaml, which makes its campaign your envtest suites under faults.
# The image needs Go, and your repository in /src with its modules downloaded.
spec:
  template:
    spec:
      containers:
        - name: shard
          workingDir: /src
          command: [/reconsim]
          args:
            - envtest
            - --seed=1
            - --runs=200
            - --jobs=2
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --report=/reports/shards/$(JOB_COMPLETION_INDEX)
            - -vet=off
            - ./...
          # Each shard builds the operator, and keeps Go's build cache here.
          env:
            - {name: HOME, value: /scratch}
            - {name: TMPDIR, value: /scratch}
          resources:
            requests: {memory: 6Gi}
            limits: {memory: 6Gi}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: scratch
          emptyDir: {}
