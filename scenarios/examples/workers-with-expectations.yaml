# yaml-language-server: $schema=../scenario.schema.json
apiVersion: reconsim/v1
kind: Scenario
metadata:
  name: workers-with-expectations
spec:
  description: A client-go controller that remembers its own creates never makes too many Pods.
  operators: [replicas]
  crds: [../../fixtures/apis/crds]
  runs: 20
  seed: 1
  invariants:
    - name: no-surplus
      each: {kind: WorkerPool}
      cel: >-
        cluster.list('Pod', self.metadata.namespace)
          .filter(p, p.metadata.ownerReferences.exists(o, o.uid == self.metadata.uid))
          .size() <= self.spec.replicas
      message: more Pods than replicas
  steps:
    - apply: {file: manifests/workerpool.yaml}
    - assert:
        resource: {apiVersion: example.com/v1, kind: WorkerPool, metadata: {name: workers}, status: {readyReplicas: 2}}
