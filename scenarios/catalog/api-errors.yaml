apiVersion: seatrial.dev/v1
kind: Scenario
name: api-errors
about: Writes that fail, or land and are reported as failed, delay a growth and do no harm.
steps:
  - create: 3
  - settle
  - api-error: {verb: write, times: 3}
  - scale: 4
  - settle
  - api-error: {applied: true, times: 3}
  - scale: 5
