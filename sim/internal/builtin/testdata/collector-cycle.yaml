unjudged: the real collector races with itself once it has broken a cycle, and usually ends so
steps:
  - say: A chain whose end is held
    create:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: d}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: d-child, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: d, blockOwnerDeletion: true}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: d-grandchild, finalizers: [example.com/hold], ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: d-child, blockOwnerDeletion: true}]}}
  - say: Its end is deleted in the foreground, and has nothing to wait for
    delete: v1 ConfigMap d-grandchild
    policy: Foreground
  - say: The collector takes that for a cycle, and lets the head and its child go
    delete: v1 ConfigMap d
    policy: Foreground
