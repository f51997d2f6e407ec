enable: [clusterrole-aggregation]
steps:
  - say: A role takes in the rules of those that it selects, each once
    create:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NAMESPACE.all}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: $NAMESPACE}}]}}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NAMESPACE.b, labels: {part: $NAMESPACE}}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}, {apiGroups: [""], resources: [nodes], verbs: [get]}]}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NAMESPACE.a, labels: {part: $NAMESPACE}}, rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]}
  - say: A part is deleted
    delete: rbac.authorization.k8s.io/v1 ClusterRole $NAMESPACE.b
  - say: The last part loses its label
    patch: rbac.authorization.k8s.io/v1 ClusterRole $NAMESPACE.a
    with: {metadata: {labels: null}}
