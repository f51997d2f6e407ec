resource: persistentvolumeclaims
base:
  apiVersion: v1
  kind: PersistentVolumeClaim
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 2Gi}}
edits:
  - spec: {resources: {requests: {storage: 3Gi}}}
  - spec: {resources: {requests: {storage: 1Gi}}}
  - spec: {resources: {requests: {storage: 2048Mi}}}
  - spec: {resources: {requests: {storage: "0"}}}
  - spec: {resources: null}
  - spec: {accessModes: [ReadWriteMany]}
  - spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany]}
  - spec: {accessModes: [WriteOnly]}
  - spec: {accessModes: null}
  - spec: {storageClassName: fast}
  - spec: {storageClassName: ""}
  - spec: {volumeName: volume-1}
  - spec: {volumeName: volume-2}
  - spec: {volumeMode: Block}
  - spec: {dataSource: {kind: PersistentVolumeClaim, name: origin}}
subresources:
  status:
    - status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}}
    - status: {phase: Bound}
    - status: {phase: null}
# A known difference: the real server stores a new claim without its defaulted phase, so the first
# update raises the resource version even if it changes nothing that a client can see.
afterCreate: {metadata: {annotations: {written: again}}}
