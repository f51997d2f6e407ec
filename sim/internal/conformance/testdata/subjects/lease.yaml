resource: leases
base:
  apiVersion: coordination.k8s.io/v1
  kind: Lease
edits:
  - spec: {holderIdentity: one, leaseDurationSeconds: 15, renewTime: "2020-01-01T00:00:00.123456Z"}
  - spec: {holderIdentity: two, leaseTransitions: 1}
  - spec: {leaseDurationSeconds: 0}
