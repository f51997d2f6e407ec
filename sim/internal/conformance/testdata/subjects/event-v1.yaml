resource: events
base:
  apiVersion: events.k8s.io/v1
  kind: Event
  regarding: {kind: Pod, name: web, namespace: $NAMESPACE}
  eventTime: "2020-01-01T00:00:00.000000Z"
  reportingController: example.com/c
  reportingInstance: one
  action: Start
  reason: Started
  type: Normal
edits:
  - series: {count: 2, lastObservedTime: "2020-01-01T00:01:00.000000Z"}
  - note: details
  - action: ""
  - type: Strange
  - eventTime: null
fieldSelectors: [regarding.name=web, reason=Other]
