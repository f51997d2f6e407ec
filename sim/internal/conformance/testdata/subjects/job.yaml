resource: jobs
base:
  apiVersion: batch/v1
  kind: Job
  spec:
    template:
      spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}
podSpec: [spec, template, spec]
edits:
  - spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1, 2]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
  - spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2, 1]}}]}}
  - spec: {suspend: true}
  - spec: {suspend: true}
  - spec: {suspend: false}
  - spec: {template: {spec: {nodeSelector: {disk: ssd}}}}
  - spec: {template: {metadata: {labels: {app: web}}}}
  - spec: {template: {metadata: {labels: {job-name: other}}}}
  - spec: {template: {spec: {restartPolicy: null}}}
  - {metadata: {labels: null}, spec: {template: {metadata: {labels: {app: web}}}}}
  - {metadata: {labels: null}}
  - spec: {parallelism: 3}
  - spec: {parallelism: -1}
  - spec: {completions: 3}
  - spec: {completionMode: Indexed, completions: 2, parallelism: 2}
  - spec: {completions: 4, parallelism: 4}
  - spec: {completionMode: Indexed, parallelism: 2}
  - spec: {completionMode: Random}
  - spec: {completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1}
  - spec: {backoffLimitPerIndex: 1}
  - spec: {backoffLimit: 0, activeDeadlineSeconds: 60, ttlSecondsAfterFinished: 10}
  - spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
  - spec: {manualSelector: true, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
  - spec: {manualSelector: true}
  - spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
  - spec: {managedBy: example.com/queue}
subresources:
  status:
    - status: {active: 1, startTime: "2020-01-01T00:00:00Z"}
    - status: {active: -1}
    - status: {startTime: null}
    - status: {failed: 1}
    - status: {succeeded: 1}
    - status: {succeeded: 0, failed: 0}
    - status: {conditions: [{type: Complete, status: "True"}]}
    - status: {conditions: [{type: Failed, status: "True"}]}
    - status: {completionTime: "2020-01-01T00:01:00Z"}
    - status:
        active: 0
        startTime: "2020-01-01T00:00:00Z"
        completionTime: "2020-01-01T00:01:00Z"
        conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
    - status: {active: 0, startTime: "2020-01-01T00:00:00Z", conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True"}]}
    - status: {conditions: null}
fieldSelectors: [status.successful=1]
# A known difference: a Job with no labels at all is stored without those that it inherits, so the
# first update raises the resource version even if it changes nothing that a client can see.
afterCreate: {metadata: {annotations: {written: again}}}
