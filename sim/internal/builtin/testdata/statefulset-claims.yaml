steps:
  - say: There are volumes
    create:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.a}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.b}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 3Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}
  - say: Each Pod gets a claim
    create:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 2
          volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: $NAMESPACE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: v1}]}
  - say: The claims get an owner
    patch: apps/v1 StatefulSet db
    with: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}}}
  - say: A claim goes with its ordinal
    patch: apps/v1 StatefulSet db
    with: {spec: {replicas: 1}}
  - say: The other goes with the set
    delete: apps/v1 StatefulSet db
