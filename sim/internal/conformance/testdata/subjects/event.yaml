resource: events
base:
  apiVersion: v1
  kind: Event
  involvedObject: {kind: Pod, name: web, namespace: $NAMESPACE}
  reason: Started
  type: Normal
edits:
  - {count: 2, message: again, lastTimestamp: "2020-01-01T00:00:00Z"}
  - {source: {component: kubelet}, type: Warning}
  - involvedObject: {namespace: elsewhere}
  - eventTime: "2020-01-01T00:00:00.000000Z"
  - {eventTime: "2020-01-01T00:00:00.000000Z", reportingComponent: example.com/c, reportingInstance: one, action: Start}
fieldSelectors: [involvedObject.name=web, reason=Other, type=Warning, source=kubelet]
