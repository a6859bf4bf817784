apiVersion: seatrial.dev/v1
kind: Scenario
name: failover-past-last-replica
about: A failover passes over the last replica if that has fallen behind.
needs: [failover, primary]
steps:
  - create: 3
  - settle
  - lag: {member: last-replica}
  - wait: quiet
  - crashloop: {member: primary}
  - wait: status
