resource: networkpolicies
base:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  spec: {podSelector: {matchLabels: {app: web}}}
edits:
  - spec: {ingress: [{ports: [{port: 80, endPort: 90}]}]}
  - spec: {ingress: [{ports: [{port: http, endPort: 90}]}]}
  - spec: {ingress: [{ports: [{port: 80}], from: [{podSelector: {}}]}]}
  - spec: {egress: [{ports: [{port: dns, protocol: UDP}], to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}
  - spec: {ingress: [{from: [{}]}]}
  - spec: {ingress: [{ports: [{port: 0}]}]}
  - spec: {policyTypes: [Egress]}
  - spec: {policyTypes: [Sideways]}
