resource: regions
clusterScoped: true
base:
  apiVersion: example.com/v1
  kind: Region
edits:
  - spec: {zones: [a, b], size: 1}
  - spec: {zones: [c], nested: {deep: {value: 1.5}}}
  - spec: null
  - status: {ready: true}
  - status: null
