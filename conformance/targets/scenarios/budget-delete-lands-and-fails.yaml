apiVersion: seatrial.dev/v1
kind: Scenario
name: budget-delete-lands-and-fails
about: A PodDisruptionBudget that is being replaced comes back, though its delete returned an error.
needs: [scale-in]
compare: true
steps:
  - create: 1
  - settle
  - api-error: {verb: delete, resource: poddisruptionbudgets, times: 1, applied: true}
  - scale: 0
