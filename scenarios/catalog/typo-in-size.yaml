apiVersion: seatrial.dev/v1
kind: Scenario
name: typo-in-size
about: 55 typed for 5 is put right even though there is no room for the surplus pods.
needs: [scale-in, cancels-scale-up]
steps:
  - create: 3
  - settle
  - no-room: {from: 5}
  - scale: 55
  - await: {member: 5, is: pending}
  - scale: 5
  - settle
