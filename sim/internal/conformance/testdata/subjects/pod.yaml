resource: pods
base:
  apiVersion: v1
  kind: Pod
  spec: {containers: [{name: app, image: "app:1"}]}
podSpec: [spec]
edits:
  - spec: {nodeName: node-1, terminationGracePeriodSeconds: 3000}
  - spec: {containers: [{name: app, image: "app:2"}]}
  - spec: {enableServiceLinks: false}
subresources:
  status:
    - status: {phase: Running, podIP: 192.0.2.7}
    - status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}
    - status: {containerStatuses: [{name: app, image: "app:1", imageID: "", ready: true, restartCount: 0, state: {running: {}}}]}
    - status: {containerStatuses: [{name: app, image: "app:1", imageID: "", ready: false, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}
    - status: {podIPs: [{ip: 192.0.2.8}]}
    - status: {podIP: 192.0.2.7, podIPs: [{ip: 192.0.2.7}, {ip: 192.0.2.8}]}
    - status: {phase: Succeeded}
    - status: {qosClass: null}
  ephemeralcontainers:
    - spec: {ephemeralContainers: [{name: debug, image: debug}]}
    - spec: {ephemeralContainers: [{name: other, image: debug}]}
    - spec: {ephemeralContainers: [{name: app, image: debug}]}
actions:
  binding:
    - {apiVersion: v1, kind: Binding, target: {kind: Node, name: node-1}}
    - {apiVersion: v1, kind: Binding, target: {name: node-2}}
    - {apiVersion: v1, kind: Binding, target: {}}
  eviction:
    - {apiVersion: policy/v1, kind: Eviction}
    - {apiVersion: policy/v1, kind: Eviction, deleteOptions: {gracePeriodSeconds: 0}}
fieldSelectors: [spec.nodeName=node-1, "spec.nodeName=", status.phase!=Pending, spec.restartPolicy=Always, status.podIP=192.0.2.7]
probed:
  spec:
    volumes: [{name: a}]
    tolerations: [{key: a}]
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
    containers:
      - name: app
        image: "app:1"
        ports: [{containerPort: 80}]
        env: [{name: A}]
        volumeMounts: [{name: a, mountPath: /a}]
        readinessProbe: {httpGet: {port: 80}}
