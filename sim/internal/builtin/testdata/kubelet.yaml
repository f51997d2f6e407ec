unjudged: the real control plane has no kubelet
steps:
  - say: Pods behave as they are told
    create:
      - {apiVersion: v1, kind: Pod, metadata: {name: crashes}, spec: {containers: [{name: main, image: crashes}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: recovers}, spec: {containers: [{name: main, image: fails-twice}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: fails}, spec: {restartPolicy: Never, containers: [{name: main, image: fails}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {readinessGates: [{conditionType: example.com/open}], containers: [{name: main, image: v1}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: overdue}, spec: {activeDeadlineSeconds: 60, containers: [{name: main, image: v1}]}}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: third-time}
        spec:
          template:
            metadata: {labels: {app: third-time}}
            spec: {restartPolicy: Never, containers: [{name: main, image: fails-twice}]}
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: in-place}
        spec:
          backoffLimit: 3
          template:
            metadata: {labels: {app: in-place}}
            spec: {restartPolicy: OnFailure, containers: [{name: main, image: fails}]}
