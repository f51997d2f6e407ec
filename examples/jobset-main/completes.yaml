apiVersion: reconsim/v1
kind: Scenario
spec:
  steps:
  - apply:
      resource:
        apiVersion: jobset.x-k8s.io/v1alpha2
        kind: JobSet
        metadata: {name: training}
        spec:
          replicatedJobs:
          - name: workers
            replicas: 2
            template:
              spec:
                template:
                  spec:
                    containers: [{name: train, image: train}]
  - assert: {resource: {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: training}, status: {terminalState: Completed}}}
