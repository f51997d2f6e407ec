steps:
  - say: Dependents name their owner in several ways
    create:
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: lower-case, ownerReferences: [{apiVersion: v1, kind: configmap, name: owner, uid: of v1 ConfigMap owner}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: wrong-group, ownerReferences: [{apiVersion: core/v1, kind: ConfigMap, name: owner, uid: of v1 ConfigMap owner}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: wrong-kind, ownerReferences: [{apiVersion: v1, kind: ConfigMaps, name: owner, uid: of v1 ConfigMap owner}]}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: wrong-version, ownerReferences: [{apiVersion: v1beta1, kind: ConfigMap, name: owner, uid: of v1 ConfigMap owner}]}}
  - say: Only a reference that can be resolved is followed
    delete: v1 ConfigMap owner
