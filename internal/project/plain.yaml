# A plain object of each built-in kind that can stand as a sample, the likeliest to be acted on first.
apiVersion: apps/v1
kind: Deployment
metadata: {name: sample}
spec:
  replicas: 2
  selector: {matchLabels: {app: sample}}
  template:
    metadata: {labels: {app: sample}}
    spec: {containers: [{name: app, image: example.com/app:1.0.0}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sample}
spec:
  replicas: 2
  serviceName: sample
  selector: {matchLabels: {app: sample}}
  template:
    metadata: {labels: {app: sample}}
    spec: {containers: [{name: app, image: example.com/app:1.0.0}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: sample}
spec:
  selector: {matchLabels: {app: sample}}
  template:
    metadata: {labels: {app: sample}}
    spec: {containers: [{name: app, image: example.com/app:1.0.0}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: sample}
spec:
  rules:
  - host: sample.example.com
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: sample, port: {number: 80}}}}]}
---
apiVersion: v1
kind: Service
metadata: {name: sample}
spec:
  selector: {app: sample}
  ports: [{name: http, port: 80}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sample}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: example.com/app:1.0.0}]}
---
apiVersion: v1
kind: Pod
metadata: {name: sample}
spec: {containers: [{name: app, image: example.com/app:1.0.0}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sample}
data: {key: value}
---
apiVersion: v1
kind: Secret
metadata: {name: sample}
data: {key: dmFsdWU=}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: sample}
---
apiVersion: v1
kind: Namespace
metadata: {name: sample}
