resource: mutatingwebhookconfigurations
clusterScoped: true
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
edits:
  # The rules match a group that does not exist, so nothing is ever called.
  - webhooks:
      - name: check.example.com
        admissionReviewVersions: [v1]
        sideEffects: None
        clientConfig: {service: {namespace: default, name: webhook}}
        rules: [{operations: [CREATE], apiGroups: [nothing.example.com], apiVersions: [v1], resources: [nothings]}]
  - webhooks: [{name: short, clientConfig: {}, timeoutSeconds: 60}]
  - webhooks: null
