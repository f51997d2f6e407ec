resource: storageclasses
clusterScoped: true
base:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  provisioner: example.com/disk
edits:
  - provisioner: example.com/other
  - provisioner: ""
  - parameters: {type: ssd}
  - reclaimPolicy: Retain
  - reclaimPolicy: Recycle
  - volumeBindingMode: WaitForFirstConsumer
  - allowVolumeExpansion: true
