resource: replicasets
base:
  apiVersion: apps/v1
  kind: ReplicaSet
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: app, image: "app:1"}]}
podSpec: [spec, template, spec]
edits:
  - spec: {selector: {matchLabels: {app: other}}}
  - spec: {selector: {matchLabels: {app: other}}, template: {metadata: {labels: {app: other}}}}
  - spec: {selector: {matchLabels: null}}
  - spec: {selector: null}
  - spec: {template: {metadata: {labels: {version: "2"}, annotations: {checksum: abc}}}}
  - spec: {template: {metadata: {labels: {version: "not a label"}}}}
  - spec: {minReadySeconds: 5}
  - spec: {minReadySeconds: -1}
  - spec: {replicas: 3}
  - spec: {replicas: 0}
  - spec: {replicas: -1}
  - spec: {replicas: null}
  - spec: {replicas: three}
subresources:
  scale:
  status:
    - status: {replicas: 2, readyReplicas: 2, availableReplicas: 1, observedGeneration: 1}
    - status: {replicas: 3}
    - status: {replicas: 1, readyReplicas: 2}
    - status: {replicas: 2, readyReplicas: 0, availableReplicas: 1}
    - status: {replicas: -1}
    - status: {conditions: [{type: Available, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}
    - status: null
fieldSelectors: [status.replicas=0]
