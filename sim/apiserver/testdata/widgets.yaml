apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.test.seatrial.dev
spec:
  group: test.seatrial.dev
  names: {kind: Widget, plural: widgets, shortNames: [wg]}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      selectableFields: [{jsonPath: .spec.colour}]
      additionalPrinterColumns:
        - {name: Colour, type: string, jsonPath: .spec.colour, description: Its colour.}
        - {name: Replicas, type: integer, jsonPath: .spec.replicas, description: How many.}
        - {name: Weight, type: number, jsonPath: .spec.weight, description: How heavy., priority: 1}
        - {name: Web, type: string, jsonPath: '.spec.ports[?(@.name=="web")].port', description: The port of the web.}
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(self.most) || self.replicas <= self.most", message: too many replicas}
              properties:
                replicas: {type: integer, default: 1, minimum: 0}
                most: {type: integer}
                weight: {type: number}
                colour: {type: string, enum: [red, blue]}
                class:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations: [{rule: self == oldSelf, message: class is immutable}]
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      port: {type: integer, default: 80}
            status:
              type: object
              default: {phase: New}
              properties:
                phase: {type: string, maxLength: 10}
                replicas: {type: integer}
                selector: {type: string}
    - name: v1beta1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer}
                legacy: {type: string}
