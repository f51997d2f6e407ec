resource: endpoints
base:
  apiVersion: v1
  kind: Endpoints
edits:
  - subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]
  - subsets: null
probed: {subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
