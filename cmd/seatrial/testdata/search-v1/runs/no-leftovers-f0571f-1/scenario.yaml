apiVersion: seatrial.dev/v1
kind: Scenario
name: "no-leftovers-f0571f"
about: "A search found that these steps violate no-leftovers."
steps:
  - create: 2
  - settle
  - scale: 1
