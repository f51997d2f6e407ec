# yaml-language-server: $schema=../scenario.schema.json
apiVersion: reconsim/v1
kind: Scenario
metadata:
  name: webapp-scale-up
spec:
  description: A WebApp scales up although its operator's watch has expired, and leaves nothing behind.
  operators: [webapp]
  crds: [../../fixtures/apis/crds]
  runs: 20
  seed: 1
  steps:
    - apply: {file: manifests/webapp.yaml}
    - settle: {}
    - fault: {type: watch-expire, kind: Deployment}
    - patch:
        resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {replicas: 5}}
    - assert:
        resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, status: {readyReplicas: 5}}
    - advance: 10m
    - delete: {file: manifests/webapp.yaml}
    - error: {file: manifests/webapp.yaml}
    - assert: {cel: "cluster.list('Pod').size() == 0"}
