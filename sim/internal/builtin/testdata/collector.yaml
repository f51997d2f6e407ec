steps:
  - say: A chain, a child of two, and references that lead nowhere
    create:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: a-child, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, blockOwnerDeletion: true}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: a-grandchild, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a-child, blockOwnerDeletion: true}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: shared, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, blockOwnerDeletion: true}, {apiVersion: v1, kind: ConfigMap, name: b, blockOwnerDeletion: true}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: wrong-uid, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, uid: "1"}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: unknown-kind, ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: a, uid: "2"}]}}
  - say: The chain goes, and the shared child forgets one owner
    delete: v1 ConfigMap a
  - say: Orphaning keeps the child
    delete: v1 ConfigMap b
    policy: Orphan
  - say: A chain whose end is held
    create:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c-child, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: c, blockOwnerDeletion: true}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c-grandchild, finalizers: [example.com/hold], ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: c-child, blockOwnerDeletion: true}]}}
  - say: A foreground deletion waits all along the chain
    delete: v1 ConfigMap c
    policy: Foreground
  - say: The finalizer is lifted
    patch: v1 ConfigMap c-grandchild
    with: {metadata: {finalizers: null}}
