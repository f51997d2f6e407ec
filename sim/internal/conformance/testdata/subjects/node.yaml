resource: nodes
clusterScoped: true
base:
  apiVersion: v1
  kind: Node
edits:
  - spec: {unschedulable: true}
  - spec: {podCIDR: 192.0.2.0/24}
  - spec: {podCIDRs: [198.51.100.0/24]}
  - spec: {providerID: "example://1"}
  - spec: {providerID: "example://2"}
  - spec: {taints: [{key: dedicated, value: db, effect: NoSchedule}]}
  - spec: {taints: [{key: dedicated, effect: Sometimes}]}
  - spec: {taints: null}
  - metadata: {labels: {node-role.kubernetes.io/worker: ""}}
subresources:
  status:
    - status: {capacity: {cpu: "4", pods: "110"}}
    - status: {conditions: [{type: Ready, status: "True"}]}
fieldSelectors: [spec.unschedulable=true]
