apiVersion: reconsim/v1
kind: Scenario
spec:
  operators: [webapp]
  steps:
    - apply: {fiel: app.yaml}
