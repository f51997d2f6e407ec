resource: cronjobs
base:
  apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: "*/5 * * * *"
    jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: app, image: "app:1"}]}}}}
podSpec: [spec, jobTemplate, spec, template, spec]
edits:
  - spec: {timeZone: Europe/Paris}
  - spec: {timeZone: Local}
  - spec: {schedule: "@daily"}
  - spec: {schedule: "61 * * * *"}
  - spec: {schedule: "TZ=UTC 0 * * * *"}
  - spec: {schedule: ""}
  - spec: {timeZone: UTC}
  - spec: {suspend: true}
  - spec: {concurrencyPolicy: Forbid}
  - spec: {concurrencyPolicy: Queue}
  - spec: {failedJobsHistoryLimit: -1}
  - spec: {jobTemplate: {spec: {backoffLimit: 1}}}
  - spec: {jobTemplate: {spec: {selector: {matchLabels: {app: web}}}}}
subresources:
  status:
    - status: {lastScheduleTime: "2020-01-01T00:00:00Z", active: [{name: job}]}
