apiVersion: seatrial.dev/v1
kind: Scenario
name: old-member-crashloops-after-scale-up
about: An old member that crash-loops does not keep the join marker once the new ones have joined.
needs: [join-marker]
steps:
  - create: 3
  - settle
  - hold: {member: 3, at: joining}
  - scale: 4
  - await: {member: 3, is: joining}
  - crashloop: {member: 0}
  - await: {member: 0, is: crashlooping}
  - heal: {member: 3}
  - await: {member: 3, is: ready}
  - expect: "!facts.joinMarker"
