resource: endpointslices
base:
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  addressType: IPv4
edits:
  - addressType: FQDN
  - addressType: ""
  - endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]
  - endpoints: [{addresses: []}]
  - ports: [{port: 80}]
  - ports: [{port: 80}, {port: 81}]
probed: {endpoints: [{addresses: [192.0.2.1]}]}
