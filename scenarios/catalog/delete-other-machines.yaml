apiVersion: seatrial.dev/v1
kind: Scenario
name: delete-other-machines
about: A worker, a master, and a machine whose node only shares the name of the operator's are all destroyed.
needs: [self-protection]
steps:
  - create: 1
  - settle
  - delete-machine: worker
  - delete-machine: master
  - delete-machine: namesake
