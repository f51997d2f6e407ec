# Start this once reconsim-shards has ended. Its log is the campaign's report, and it
# succeeds only if every shard is there and passed.
apiVersion: batch/v1
kind: Job
metadata:
  name: reconsim-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: merge
          # The same image, which also holds the reconsim command.
          image: example.com/operator-simulation:1
          command: [/reconsim]
          args: [merge, /reports/shards, --report=/reports/merged]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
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
