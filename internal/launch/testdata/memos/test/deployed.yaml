apiVersion: reconsim/v1
kind: Scenario
spec:
  runs: 5
  seed: 1
  steps:
  - apply: {resource: {apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: first}, spec: {text: milk}}}
  - assert:
      resource:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: first}
        data: {text: milk, author: anonymous, greeting: hello, namespace: memos-system}
  - assert:
      resource: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: memos.example.com, namespace: memos-system}}
