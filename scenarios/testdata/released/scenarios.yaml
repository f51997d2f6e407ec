apiVersion: reconsim/v1
kind: Scenario
metadata: {name: every-fault, labels: {team: shop}}
spec:
  description: Each fault that can be placed by hand.
  operators: [webapp]
  crds: [../../../fixtures/apis/crds]
  runs: 2
  seed: 1
  faults: none
  quiet: 4m
  x-shop: &shop {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}}
  pods: [{image: "broken*", outcome: never-ready}]
  disableBuiltins: [endpoints]
  ignore: [{check: wrong-delete}]
  invariants:
    - {name: few-pods, cel: "cluster.list('Pod').size() <= 3"}
  steps:
    - fault: {type: lost-reply, verb: create, kind: Service}
    - fault: {type: api-error, verb: create, kind: Deployment, count: 2}
    - fault: {type: slow, verb: update, for: 3s}
    - fault: {type: conflict, kind: WebApp}
    - fault: {type: lag, kind: Deployment, for: 2s}
    - apply: {resource: {<<: *shop, spec: {replicas: 2, image: "nginx:1"}}}
    - advance: 1m
    - fault: {type: watch-drop, kind: Deployment}
    - fault: {type: watch-expire, kind: Service}
    - fault: {type: resync, kind: WebApp}
    - fault: {type: drift, kind: Service}
    - fault: {type: stale-replica}
    - fault: {type: crash, for: 1m, on: {verb: update, kind: Deployment}}
    - patch: {resource: {<<: *shop, spec: {replicas: 3}}}
    - settle: {}
    - assert: {cel: "cluster.list('Pod').size() == 3"}
    - delete: {resource: *shop, deletionPropagationPolicy: Foreground}
    - error: {resource: *shop}
---
apiVersion: reconsim/v1
kind: Scenario
metadata: {name: wrong-assertion}
spec:
  operators: [webapp]
  crds: [../../../fixtures/apis/crds]
  runs: 2
  seed: 1
  steps:
    - apply: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {replicas: 2, image: "nginx:1"}}}
    - assert: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, status: {readyReplicas: 3}}}
---
apiVersion: reconsim/v1
kind: Scenario
metadata: {name: placed-fault}
spec:
  operators: [webapp]
  crds: [../../../fixtures/apis/crds]
  runs: 1
  seed: 1
  faults: [crash]
  invariants:
    - name: one-service-ever
      each: {kind: WebApp}
      cel: "!has(self.status) || cluster.list('Service', 'default').exists(s, s.metadata.name == 'shop')"
      message: the Service is gone
  steps:
    - apply: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {replicas: 1, image: "nginx:1"}}}
    - settle: {}
    - fault: {type: drift, kind: Service}
