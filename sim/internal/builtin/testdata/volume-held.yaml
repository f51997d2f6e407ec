steps:
  - say: A volume that nothing can delete is bound, and a finalizer holds it
    create:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.a, finalizers: [example.com/hold]}, spec: {storageClassName: $NAMESPACE, persistentVolumeReclaimPolicy: Delete, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], nfs: {server: nfs.invalid, path: /data}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: $NAMESPACE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - say: The volume is deleted first
    delete: v1 PersistentVolume $NAMESPACE.a
  - say: It is reclaimed all the same, which fails
    delete: v1 PersistentVolumeClaim data
