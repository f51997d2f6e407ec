apiVersion: v1
kind: Namespace
metadata: {name: system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller-manager, namespace: system}
spec:
  selector:
    matchLabels: {control-plane: controller-manager}
  template:
    metadata:
      labels: {control-plane: controller-manager}
    spec:
      serviceAccountName: controller-manager
      containers:
      - name: kube-rbac-proxy
        image: kube-rbac-proxy:v0.18.0
        args: [--upstream=http://127.0.0.1:8080/]
      - name: manager
        image: controller:latest
        command: [/manager]
        args: [--leader-elect, --webhook-cert-path=/certs, --settings=$(SETTINGS)]
        env:
        - {name: SETTINGS, value: /etc/memos}
        - name: POD_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        ports: [{name: webhook-server, containerPort: 9443}]
        livenessProbe: {httpGet: {path: /healthz, port: 8081}, initialDelaySeconds: 15, periodSeconds: 20}
        readinessProbe: {httpGet: {path: /readyz, port: 8081}}
        volumeMounts:
        - {name: certs, mountPath: /certs}
        - {name: settings, mountPath: /etc/memos}
      volumes:
      - {name: certs, secret: {secretName: webhook-server-cert}}
      - {name: settings, configMap: {name: settings}}
