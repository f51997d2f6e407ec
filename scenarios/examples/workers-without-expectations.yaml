# yaml-language-server: $schema=../scenario.schema.json
apiVersion: reconsim/v1
kind: Scenario
metadata:
  name: workers-without-expectations
spec:
  description: >-
    The same controller, less its memory of its own creates, trusts a Pod cache that lags.
    Order and lag vary even with no faults, and that is enough. The scenario passes because the bug is found.
  operators: [replicas-no-expectations]
  crds: [../../fixtures/apis/crds]
  runs: 20
  seed: 1
  faults: none
  invariants:
    - name: no-surplus
      each: {kind: WorkerPool}
      cel: >-
        cluster.list('Pod', self.metadata.namespace)
          .filter(p, p.metadata.ownerReferences.exists(o, o.uid == self.metadata.uid))
          .size() <= self.spec.replicas
      message: more Pods than replicas
  expect: [invariant]
  steps:
    - apply: {file: manifests/workerpool.yaml}
