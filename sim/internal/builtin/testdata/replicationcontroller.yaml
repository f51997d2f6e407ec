enable: [replicationcontroller]
steps:
  - say: There is a Pod
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: main, image: v0}]}}
  - say: A controller adopts it, and makes another
    create:
      - {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {replicas: 2, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1}]}}}}
  - say: A new selector releases its Pods
    patch: v1 ReplicationController web
    with: {spec: {replicas: 1, selector: {app: new}, template: {metadata: {labels: {app: new}}, spec: {containers: [{name: main, image: v2}]}}}}
  - say: Its Pod goes with it
    delete: v1 ReplicationController web
