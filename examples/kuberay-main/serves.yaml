apiVersion: reconsim/v1
kind: Scenario
spec:
  steps:
  - apply:
      resource:
        apiVersion: ray.io/v1
        kind: RayService
        metadata: {name: shop}
        spec:
          serveConfigV2: "applications: [{name: shop, import_path: shop.app}]"
          rayClusterConfig:
            headGroupSpec:
              template:
                spec:
                  containers: [{name: ray, image: ray, ports: [{name: serve, containerPort: 8000}, {name: dashboard, containerPort: 8265}]}]
  - assert: {resource: {apiVersion: ray.io/v1, kind: RayService, metadata: {name: shop}, status: {serviceStatus: Running}}}
