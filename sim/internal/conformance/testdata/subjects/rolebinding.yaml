resource: rolebindings
base:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  roleRef: {kind: ClusterRole, name: reader}
edits:
  - roleRef: {name: writer}
  - roleRef: {kind: Role}
  - roleRef: {apiGroup: example.com}
  - subjects: [{kind: User, name: someone}, {kind: Group, name: team}]
  - subjects: [{kind: ServiceAccount, name: app, namespace: default}]
  - subjects: [{kind: ServiceAccount, name: app}]
  - subjects: [{kind: ServiceAccount, name: app, namespace: default, apiGroup: rbac.authorization.k8s.io}]
  - subjects: [{kind: Robot, name: ""}]
