apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: mutating}
webhooks:
- name: mmemo.kb.io
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    service: {name: webhook-service, namespace: system, path: /mutate-memos-example-com-v1-memo}
  rules:
  - {apiGroups: [memos.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [memos]}
---
apiVersion: v1
kind: Service
metadata: {name: webhook-service, namespace: system}
spec:
  selector: {control-plane: controller-manager}
  ports: [{port: 443, targetPort: webhook-server}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving-cert, namespace: system}
spec:
  dnsNames: [memos-webhook-service.memos-system.svc]
  issuerRef: {kind: Issuer, name: selfsigned}
  secretName: webhook-server-cert
