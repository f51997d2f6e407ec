steps:
  - say: There are volumes
    create:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.named}, spec: {storageClassName: $NAMESPACE-a, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, nfs: {server: nfs.invalid, path: /data}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.reserved}, spec: {storageClassName: $NAMESPACE-b, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: $NAMESPACE, name: big}, nfs: {server: nfs.invalid, path: /data}}}
  - say: A claim that names its volume needs no matching labels, and a reserved volume must be large enough
    create:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: named}, spec: {storageClassName: $NAMESPACE-a, volumeName: $NAMESPACE.named, selector: {matchLabels: {a: b}}, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: big}, spec: {storageClassName: $NAMESPACE-b, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: user, finalizers: [example.com/hold]}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: named}}], containers: [{name: main, image: v1}]}}
  - say: The Pod stops, and is held
    delete: v1 Pod user
  - say: It still protects its claim
    delete: v1 PersistentVolumeClaim named
  - say: Nothing can delete an NFS volume
    patch: v1 Pod user
    with: {metadata: {finalizers: null}}
  - say: A claim takes a small volume that it names and that is reserved for it
    create:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.small}, spec: {storageClassName: $NAMESPACE-c, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: $NAMESPACE, name: modest}, nfs: {server: nfs.invalid, path: /data}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: modest}, spec: {storageClassName: $NAMESPACE-c, volumeName: $NAMESPACE.small, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  - say: Nothing makes that volume grow
    patch: v1 PersistentVolumeClaim modest
    with: {metadata: {labels: {a: b}}}
