resource: controllerrevisions
base:
  apiVersion: apps/v1
  kind: ControllerRevision
  revision: 1
  data: {spec: {template: one}}
edits:
  - revision: 2
  - revision: -1
  - data: {spec: {template: two}}
  - data: null
