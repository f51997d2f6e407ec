resource: serviceaccounts
base:
  apiVersion: v1
  kind: ServiceAccount
edits:
  - automountServiceAccountToken: false
  - imagePullSecrets: [{name: registry}]
  - secrets: [{name: token}]
