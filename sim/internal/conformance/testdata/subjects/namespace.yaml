resource: namespaces
clusterScoped: true
base:
  apiVersion: v1
  kind: Namespace
edits:
  - spec: {finalizers: [example.com/hold]}
  - spec: {finalizers: null}
  - metadata: {labels: {kubernetes.io/metadata.name: other}}
subresources:
  status:
    - status: {phase: Terminating}
    - status: {phase: Active}
    - status: {conditions: [{type: NamespaceContentRemaining, status: "False"}]}
  finalize:
    - spec: {finalizers: null}
    - spec: {finalizers: [example.com/hold]}
fieldSelectors: [status.phase=Terminating]
