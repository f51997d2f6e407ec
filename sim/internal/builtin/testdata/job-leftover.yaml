steps:
  - say: A Job with a work queue waits for its deleted Pods to end
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: queue}
        spec:
          parallelism: 2
          podReplacementPolicy: Failed
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}}
  - say: One Pod finds the queue empty
    patch: v1 Pod queue-* phase=Running
    status: {phase: Succeeded, conditions: null}
  - say: The kubelet stands still
    kubelet: false
  - say: The other Pod is deleted, so the Job has succeeded and releases it
    delete: v1 Pod queue-* phase=Running
  - say: Another such Job, with the kubelet at work
    kubelet: true
    create:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: second}
        spec:
          parallelism: 2
          podReplacementPolicy: Failed
          template: {spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}}
  - say: One of its Pods succeeds
    patch: v1 Pod second-* phase=Running
    status: {phase: Succeeded, conditions: null}
  - say: The other is deleted, and stops in time to count as failed
    delete: v1 Pod second-* phase=Running
  - say: A third Job with a work queue
    create:
      - {apiVersion: batch/v1, kind: Job, metadata: {name: third}, spec: {parallelism: 2, template: {spec: {restartPolicy: Never, containers: [{name: main, image: runs}]}}}}
  - say: One of its Pods succeeds too
    patch: v1 Pod third-* phase=Running
    status: {phase: Succeeded, conditions: null}
  - say: A suspension dismisses the other, so it completes and is never suspended
    patch: batch/v1 Job third
    with: {spec: {suspend: true}}
