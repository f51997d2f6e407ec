namespace: memos-system
namePrefix: memos-
resources:
- ../crd/memos.yaml
- ../rbac/roles.yaml
- ../manager/manager.yaml
- ../webhook/webhook.yaml
configMapGenerator:
- name: settings
  literals: [greeting=hello]
