steps:
  - say: A Service with no Pods
    create:
      - {apiVersion: v1, kind: Service, metadata: {name: served, labels: {team: shop}}, spec: {clusterIP: None, selector: {app: served}, ports: [{name: web, port: 80, targetPort: http}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: manual, labels: {team: shop}}, spec: {ports: [{port: 80}]}}
  - say: Its Pods come
    create:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: served}
        spec:
          replicas: 2
          serviceName: served
          selector: {matchLabels: {app: served}}
          template:
            metadata: {labels: {app: served}}
            spec: {containers: [{name: main, image: v1, ports: [{name: http, containerPort: 8080}]}]}
  - say: A Service whose Pod is not ready
    create:
      - {apiVersion: v1, kind: Service, metadata: {name: sick, labels: {team: shop}}, spec: {selector: {app: sick}, ports: [{port: 80}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: sick, labels: {app: sick}}, spec: {containers: [{name: main, image: never-ready}]}}
  - say: The Pod leaves it
    patch: v1 Pod sick
    with: {metadata: {labels: null}}
  - say: The first Service goes
    delete: v1 Service served
