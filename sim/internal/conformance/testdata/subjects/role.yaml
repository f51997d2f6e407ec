resource: roles
base:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
edits:
  - metadata: {name: bad/name}
  - rules: [{apiGroups: [apps], resources: ["*"], verbs: ["*"]}]
  - rules: [{apiGroups: [""], resources: [pods]}]
  - rules: [{resources: [pods], verbs: [get]}]
  - rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
  - rules: null
