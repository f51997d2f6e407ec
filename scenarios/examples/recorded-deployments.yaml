# yaml-language-server: $schema=../scenario.schema.json
apiVersion: reconsim/v1
kind: Scenario
metadata:
  name: recorded-deployments
spec:
  description: What a user did to two Deployments on a real cluster, done again to the built-in controllers.
  operators: []
  runs: 10
  seed: 1
  steps:
    - replay: {file: recordings/deployments.watch.json}
    - assert:
        resource:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop}
          spec:
            replicas: 3
            template: {spec: {containers: [{image: "nginx:1.29"}]}}
          status: {readyReplicas: 3}
    - error:
        resource: {apiVersion: apps/v1, kind: Deployment, metadata: {name: cache, namespace: shop}}
