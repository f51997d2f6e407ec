resource: daemonsets
base:
  apiVersion: apps/v1
  kind: DaemonSet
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
  - spec: {updateStrategy: {type: OnDelete}}
  - spec: {updateStrategy: {type: Sideways}}
  - spec: {updateStrategy: {rollingUpdate: {maxSurge: 1}}}
  - spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
  - spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}
subresources:
  status:
    - status: {currentNumberScheduled: 1, desiredNumberScheduled: 2, numberMisscheduled: 0, numberReady: 1}
    - status: {numberAvailable: 1, observedGeneration: 1}
