apiVersion: seatrial.dev/v1
kind: Scenario
name: slow-joiner
about: The join marker stays until the slowest new member has joined, and then goes.
needs: [join-marker]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: pending}
  - scale: 4
  - await: {member: 3, is: pending}
  - wait: quiet
  - heal
  - settle
  - expect: "!facts.joinMarker"
