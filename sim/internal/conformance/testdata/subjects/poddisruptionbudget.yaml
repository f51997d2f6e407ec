resource: poddisruptionbudgets
base:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
edits:
  - spec: {minAvailable: "50%"}
  - spec: {minAvailable: "150%"}
  - spec: {maxUnavailable: 1}
  - spec: {minAvailable: null, maxUnavailable: 1}
  - spec: {selector: {matchLabels: {app: other}}}
subresources:
  status:
    - status: {disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}
