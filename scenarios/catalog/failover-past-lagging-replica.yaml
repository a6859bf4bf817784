apiVersion: seatrial.dev/v1
kind: Scenario
name: failover-past-lagging-replica
about: A failover passes over the first replica if that has fallen behind.
needs: [failover, primary]
steps:
  - create: 3
  - settle
  - lag: {member: replica}
  - wait: quiet
  - crashloop: {member: primary}
  - wait: status
