resource: statefulsets
base:
  apiVersion: apps/v1
  kind: StatefulSet
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: app, image: "app:1"}]}
    serviceName: web
podSpec: [spec, template, spec]
edits:
  - spec: {selector: {matchLabels: {app: other}}}
  - spec: {selector: {matchLabels: {app: other}}, template: {metadata: {labels: {app: other}}}}
  - spec: {selector: {matchLabels: null}}
  - spec: {selector: null}
  - spec: {template: {metadata: {labels: {version: "2"}, annotations: {checksum: abc}}}}
  - spec: {template: {metadata: {labels: {version: "not a label"}}}}
  - spec: {minReadySeconds: 5}
  - spec: {minReadySeconds: -1}
  - spec: {replicas: 3}
  - spec: {replicas: 0}
  - spec: {replicas: -1}
  - spec: {replicas: null}
  - spec: {replicas: three}
  - spec: {serviceName: other}
  - spec: {serviceName: ""}
  - spec: {serviceName: Not.A.Label}
  - spec: {podManagementPolicy: Parallel}
  - spec: {podManagementPolicy: Random}
  - spec: {updateStrategy: {type: OnDelete}}
  - spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}
  - spec: {updateStrategy: {type: RollingUpdate}}
  - spec: {updateStrategy: {rollingUpdate: {partition: 2}}}
  - spec: {updateStrategy: {rollingUpdate: {partition: -1}}}
  - spec: {ordinals: {start: 5}}
  - spec: {revisionHistoryLimit: 2}
  - spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}
  - spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Shred}}
  - spec:
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
      template: {spec: {containers: [{name: app, image: "app:1", volumeMounts: [{name: data, mountPath: /data}]}]}}
  - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}
  - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {}}]}
  - spec: {template: {spec: {containers: [{name: app, image: ""}]}}}
  - spec: {template: {spec: {containers: [{name: app, image: "app:1", volumeMounts: [{name: missing, mountPath: /data}]}]}}}
subresources:
  scale:
  status:
    - status: {replicas: 2, readyReplicas: 2, availableReplicas: 1, observedGeneration: 1}
    - status: {replicas: 3}
    - status: {replicas: 1, readyReplicas: 2}
    - status: {replicas: 2, readyReplicas: 0, availableReplicas: 1}
    - status: {replicas: -1}
    - status: {conditions: [{type: Available, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}
    - status: null
