apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: orders.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Order, plural: orders}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer}
                image: {type: string}
                storage: {type: string}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                racks: {type: array, items: {type: object, properties: {members: {type: integer}}}}
            status:
              type: object
              properties:
                observedGeneration: {type: integer}
                phase: {type: string}
