unjudged: the real control plane has no storage driver
steps:
  - say: A claim of the default class is provisioned, and one of a lazy class waits
    create:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: late}, spec: {storageClassName: lazy, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: lazy}, provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: Pod, metadata: {name: lost}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}], containers: [{name: main, image: v1}]}}
  - say: A claim grows
    patch: v1 PersistentVolumeClaim data
    with: {spec: {resources: {requests: {storage: 5Gi}}}}
  - say: The lazy claim gets its consumer
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: late}}], containers: [{name: main, image: v1}]}}
  - say: A volume goes with its claim
    delete: v1 PersistentVolumeClaim data
