resource: replicationcontrollers
base:
  apiVersion: v1
  kind: ReplicationController
  spec:
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: app, image: "app:1"}]}
edits:
  - spec: {selector: {app: other}}
  - spec: {template: null}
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
