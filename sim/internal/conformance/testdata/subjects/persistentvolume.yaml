resource: persistentvolumes
clusterScoped: true
base:
  apiVersion: v1
  kind: PersistentVolume
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 2Gi}
    hostPath: {path: /data}
edits:
  - spec: {hostPath: null, csi: {driver: a}}
  - spec: {capacity: {storage: 3Gi}}
  - spec: {capacity: null}
  - spec: {hostPath: {path: /other}}
  - spec: {hostPath: null}
  - spec: {hostPath: null, local: {path: /data}}
  - spec: {nfs: {server: nfs.example.com, path: /}}
  - spec: {persistentVolumeReclaimPolicy: Delete, storageClassName: fast}
  - spec: {persistentVolumeReclaimPolicy: Shred}
  - spec: {claimRef: {namespace: default, name: data}}
  - spec: {volumeMode: Block}
subresources:
  status:
    - status: {phase: Available}
    - status: {phase: Bound}
