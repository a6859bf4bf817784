apiVersion: seatrial.dev/v1
kind: Scenario
name: toleration-with-member-down
about: A new toleration takes down no member while another is down.
steps:
  - create: 2
  - settle
  - crashloop: {member: 0}
  - set: {path: spec.tolerations, value: [{"effect":"NoSchedule","key":"st0146a","operator":"Exists"}]}
  - wait: quiet
