---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pilots.reference.seatrial.dev
spec:
  group: reference.seatrial.dev
  names:
    kind: Pilot
    listKind: PilotList
    plural: pilots
    singular: pilot
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          Pilot is how the operator tells one member what to do, and how the member
          reports back. It is named as the member's pod, and knows no particular database.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PilotSpec is written by the operator.
            properties:
              decommission:
                description: Decommission asks the member to leave. It cannot be taken
                  back.
                type: boolean
              original:
                description: |-
                  Original says that the Pilot is older than its member, so that an empty
                  status means "never started". On a replacement it means "unknown".
                type: boolean
              retired:
                description: Retired forbids a member that has not started to join.
                type: boolean
            type: object
          status:
            description: PilotStatus is written by the member.
            properties:
              phase:
                description: MemberPhase is how far a member has come. It reports
                  Joining before it joins, and Leaving before it leaves.
                enum:
                - Joining
                - Joined
                - Leaving
                - Left
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
