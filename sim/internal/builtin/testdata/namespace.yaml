steps:
  - say: A namespace with a workload and a held object
    create:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: v1}]}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}
  - say: The default account comes back
    delete: v1 ServiceAccount default
  - say: The namespace says what holds it up
    delete: v1 Namespace $NAMESPACE
  - say: The finalizer is lifted
    patch: v1 ConfigMap held
    with: {metadata: {finalizers: null}}
