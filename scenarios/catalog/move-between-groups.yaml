apiVersion: seatrial.dev/v1
kind: Scenario
name: move-between-groups
about: One group shrinks while another grows, though the total stays the same.
needs: [groups, scale-in]
steps:
  - create: 3
  - settle
  - scale: 2
  - grow-group: second-group
