---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: infrastructures.reference.seatrial.dev
spec:
  group: reference.seatrial.dev
  names:
    kind: Infrastructure
    listKind: InfrastructureList
    plural: infrastructures
    singular: infrastructure
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: |-
          Infrastructure is the ground of a Database's remote cluster, and has its name.
          An installer, which is another controller, builds the cluster on it, and
          leaves the MachineSet NAME-master, with DatabaseLabel, and the Secret NAME-kubeconfig.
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
          status:
            description: InfrastructureStatus is written by the installer.
            properties:
              phase:
                description: InstallPhase is how far the installer has come. It reports
                  Installing before it does anything.
                enum:
                - Installing
                - Installed
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
