steps:
  - say: A DaemonSet runs
    create:
      - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {selector: {matchLabels: {app: agent}}, template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: main, image: v1}]}}}}
  - say: It has no scale, so a budget that needs one allows nothing
    create:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: agent}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: agent}}}}
  - say: A plain minimum needs none
    patch: policy/v1 PodDisruptionBudget agent
    with: {spec: {maxUnavailable: null, minAvailable: 2}}
