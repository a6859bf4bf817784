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
              config:
                additionalProperties:
                  type: string
                description: Config holds the files that members read at their start,
                  by name. A change restarts them one at a time.
                type: object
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
              tolerations:
                description: Tolerations are those of the members' pods. A change
                  restarts them one at a time.
                items:
                  description: |-
                    The pod this Toleration is attached to tolerates any taint that matches
                    the triple <key,value,effect> using the matching operator <operator>.
                  properties:
                    effect:
                      description: |-
                        Effect indicates the taint effect to match. Empty means match all taint effects.
                        When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: |-
                        Key is the taint key that the toleration applies to. Empty means match all taint keys.
                        If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                      type: string
                    operator:
                      description: |-
                        Operator represents a key's relationship to the value.
                        Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                        Exists is equivalent to wildcard for value, so that a pod can
                        tolerate all taints of a particular category.
                        Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                      type: string
                    tolerationSeconds:
                      description: |-
                        TolerationSeconds represents the period of time the toleration (which must be
                        of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                        it is not set, which means tolerate the taint forever (do not evict). Zero and
                        negative values will be treated as 0 (evict immediately) by the system.
                      format: int64
                      type: integer
                    value:
                      description: |-
                        Value is the taint value the toleration matches to.
                        If the operator is Exists, the value should be empty, otherwise just a regular string.
                      type: string
                  type: object
                type: array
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
