apiVersion: seatrial.dev/v1
kind: Scenario
name: failover-while-terminating
about: A primary that is slow to stop still has writes that its replicas lack, and they are kept.
needs: [failover, primary]
steps:
  - create: 3
  - settle
  - lag: {member: replica}
  - lag: {member: last-replica}
  - hold: {member: primary, at: terminating}
  - wait: quiet
  - kill-pod: {member: primary}
  - wait: status
