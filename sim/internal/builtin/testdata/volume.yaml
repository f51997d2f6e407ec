steps:
  - say: There are volumes
    create:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.a-large}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 9Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.b-fitting}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 3Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.c-small}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
  - say: A claim takes the smallest that fits
    create:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: $NAMESPACE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: main, image: v1}]}}
  - say: The Pod protects its claim
    delete: v1 PersistentVolumeClaim data
  - say: The volume is released
    delete: v1 Pod user
