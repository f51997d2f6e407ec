resource: gadgets
base:
  apiVersion: example.com/v1
  kind: Gadget
  spec: {color: red}
otherVersions: [example.com/v2]
edits:
  - metadata: {name: bad/name}
  - spec: {color: green}
  - spec: {color: purple}
  - spec: {color: null}
  - spec: null
  - spec: {replicas: 3}
  - spec: {replicas: 0}
  - spec: {replicas: -1}
  - spec: {replicas: null}
  - spec: {replicas: three}
  - spec: {limit: 2}
  - spec: {ratio: 1.5}
  - spec: {ratio: 2}
  - spec: {serial: abc}
  - spec: {serial: xyz}
  - spec: {serial: TOO-LONG-AND-UPPER}
  - spec: {since: "2020-01-01T00:00:00Z"}
  - spec: {since: yesterday}
  - spec: {note: text}
  - spec: {size: 3}
  - spec: {size: "50%"}
  - spec: {size: true}
  - spec: {tags: [a, b]}
  - spec: {tags: [c]}
  - spec: {tags: [a, a]}
  - spec: {steps: [one]}
  - spec: {steps: [one, two, three]}
  - spec: {settings: {a: "1"}}
  - spec: {settings: {b: "2"}}
  - spec: {selector: {a: "1"}}
  - spec: {selector: {b: "2"}}
  - spec: {free: {any: [1, {thing: true}]}}
  - spec: {template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, unknown: x}, data: {a: b}}}
  - spec: {template: {data: {a: b}}}
  - spec: {tuning: {level: 5, unknown: x}}
  - spec: {tuning: null}
  - spec: {ports: [{name: http}]}
  - spec: {ports: [{name: https, port: 443}]}
  - spec: {ports: [{name: http}, {name: http}]}
  - spec: {unknown: true}
subresources:
  scale:
  status:
    - status: {replicas: 2, selector: app=web}
    - status: {replicas: -1}
    - status: {phase: Done}
    - status: {phase: Lost}
    - status: {conditions: [{type: Ready, status: "True"}]}
    - status: {conditions: [{type: Synced, status: "False"}]}
    - status: {conditions: [{type: Ready}]}
    - status: {unknown: true}
    - status: null
fieldSelectors: [spec.color=red, spec.replicas!=1]
