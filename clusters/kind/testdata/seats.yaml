apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: seats.test.seatrial.dev}
spec:
  group: test.seatrial.dev
  scope: Namespaced
  names: {kind: Seat, plural: seats}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
