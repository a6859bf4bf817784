apiVersion: seatrial.dev/v1
kind: Scenario
name: failover-after-outage
about: A primary that restarts while the operator cannot see is not trusted to have its data.
needs: [failover, primary]
steps:
  - create: 3
  - settle
  - api-outage
  - crashloop: {member: primary, for: 1s}
  - wait: status
  - wait: quiet
