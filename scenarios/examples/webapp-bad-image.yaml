# yaml-language-server: $schema=../scenario.schema.json
apiVersion: reconsim/v1
kind: Scenario
metadata:
  name: webapp-bad-image
spec:
  description: The operator crashes as it rolls out an image that never gets ready, and still reports the truth.
  operators: [webapp]
  crds: [../../fixtures/apis/crds]
  runs: 20
  seed: 1
  pods:
    - {image: "nginx:broken", outcome: never-ready}
  steps:
    - apply: {file: manifests/webapp.yaml}
    - settle: {}
    - fault: {type: crash, for: 30s, on: {change: true, kind: Deployment}}
    - patch:
        resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {image: "nginx:broken"}}
    - assert:
        each: {kind: WebApp, name: shop}
        cel: self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
    - apply: {file: manifests/webapp.yaml}
    - assert:
        each: {kind: WebApp, name: shop}
        cel: self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
