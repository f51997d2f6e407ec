# One campaign as eight shards. To change their number, change completions,
# parallelism and the N in --shard together.
apiVersion: batch/v1
kind: Job
metadata:
  name: reconsim-shards
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # With a limit for each index, one shard's failure does not stop the others.
  backoffLimitPerIndex: 2
  podFailurePolicy:
    rules:
      # An evicted shard starts again.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      # A finding, bad input or an inconclusive run would only come again.
      - action: FailIndex
        onExitCodes:
          operator: In
          values: [1, 2, 3]
  template:
    spec:
      restartPolicy: Never
      # The cluster under test is simulated: nothing here talks to the real one.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          # Your image, with your program that calls scenarios.Main and your scenario files.
          image: example.com/operator-simulation:1
          command: [/simulate]
          args:
            - /scenarios
            - --seed=1
            - --runs=100000
            - --jobs=2
            - --shard=$(JOB_COMPLETION_INDEX)/8
            - --report=/reports/shards/$(JOB_COMPLETION_INDEX)
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: reconsim-reports}
