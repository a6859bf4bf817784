---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: databases.reference.seatrial.dev
spec:
  group: reference.seatrial.dev
  names:
    kind: Database
    listKind: DatabaseList
    plural: databases
    singular: database
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Size
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.waitingFor
      name: Waiting
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Database is a replicated database, with the machines under it.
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
            description: DatabaseSpec is what its user wants.
            properties:
              image:
                description: Image is the members' program. A change restarts them
                  one at a time.
                minLength: 1
                type: string
              replicas:
                description: Replicas is the number of members. At zero, the data
                  is gone.
                format: int32
                minimum: 0
                type: integer
              storage:
                anyOf:
                - type: integer
                - type: string
                default: 1Gi
                description: Storage is the least size of each member's volume. Volumes
                  never shrink.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
            required:
            - image
            - replicas
            type: object
          status:
            description: DatabaseStatus is what the operator has seen.
            properties:
              departed:
                description: Departed is the last member that left. It outlives that
                  member's Pilot.
                properties:
                  claim:
                    description: |-
                      UID is a type that holds unique ID values, including UUIDs.  Because we
                      don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                      intent and helps make sure that UIDs and names do not get conflated.
                    type: string
                  ordinal:
                    format: int32
                    type: integer
                required:
                - claim
                - ordinal
                type: object
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: DatabasePhase sums up a Database.
                enum:
                - Working
                - Ready
                - Deleting
                type: string
              remote:
                description: Remote is the state of its machine sets in the remote
                  cluster.
                enum:
                - Provisioned
                - Cleaned
                type: string
              waitingFor:
                description: WaitingFor says what keeps it from being ready, or from
                  being gone.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
