apiVersion: seatrial.dev/v1
kind: Scenario
name: primary-scaled-away
about: A shrink moves the primary away from the member that it removes.
needs: [switchover, scale-in]
steps:
  - create: 3
  - settle
  # If anything moves the primary to the last member, this does.
  - kill-pod: {member: 0}
  - kill-pod: {member: 1}
  - settle
  - scale: 2
