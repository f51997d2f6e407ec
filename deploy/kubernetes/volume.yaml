# Holds the shards' reports and the merged one. Pods on different nodes write to it,
# so the storage class must offer ReadWriteMany.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: reconsim-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
