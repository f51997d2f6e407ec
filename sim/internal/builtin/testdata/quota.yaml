enable: [resource-quota]
steps:
  - say: A quota counts what is there
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: main, image: v1, resources: {requests: {cpu: 500m}}}]}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: 2, requests.cpu: 2, count/statefulsets.apps: 1}}}
  - say: It lets a StatefulSet have one Pod of two
    create:
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1, resources: {requests: {cpu: 1}}}]}}}}
  - say: A Pod that has ended makes room
    patch: v1 Pod a
    status: {phase: Succeeded, conditions: null}
    advance: 1m
  - say: Nothing is left
    delete: apps/v1 StatefulSet web
