apiVersion: seatrial.dev/v1
kind: Scenario
name: failover-while-terminating
about: A primary that is slow to stop still has writes that its replicas lack, and they are kept.
needs: [failover, primary]
steps:
  - create: 3
  - settle
  - lag: {member: 0}
  - lag: {member: 1}
  - lag: {member: 2}
  - hold: {member: primary, at: terminating}
  - wait: quiet
  - kill-pod: {member: primary}
  - wait: status
