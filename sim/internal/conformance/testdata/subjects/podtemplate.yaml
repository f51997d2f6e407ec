resource: podtemplates
base:
  apiVersion: v1
  kind: PodTemplate
  template:
    spec: {containers: [{name: app, image: "app:1"}]}
podSpec: [template, spec]
edits:
  - template: {metadata: {labels: {app: web}}}
