apiVersion: seatrial.dev/v1
kind: Scenario
name: cronjob-delete-refused
about: The backup CronJob of a postgresql goes, though its first delete failed.
compare: true
steps:
  - create: 1
  - set: {path: spec.enableLogicalBackup, value: true}
  - settle
  - api-error: {verb: delete, resource: cronjobs, times: 1}
  - unset: spec.enableLogicalBackup
