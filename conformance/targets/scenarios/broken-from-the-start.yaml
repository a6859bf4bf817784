apiVersion: seatrial.dev/v1
kind: Scenario
name: broken-from-the-start
about: A resource whose first image was broken comes up once the image is right.
needs: [rolling-update, rollback]
steps:
  - create: 1
  - upgrade: broken
  - await: "members.exists(m, m.state == \"crashlooping\")"
  - upgrade: previous
