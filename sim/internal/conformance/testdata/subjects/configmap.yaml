resource: configmaps
base:
  apiVersion: v1
  kind: ConfigMap
  data: {a: "1"}
edits:
  - metadata: {name: bad/name}
  - data: {a: "2"}
  - data: {b: "1"}
  - data: {a: null}
  - data: null
  - data: {"bad key": x}
  - data: {a: 1}
  - binaryData: {blob: AQID}
  - binaryData: {a: AQID}
  - immutable: true
  - immutable: false
