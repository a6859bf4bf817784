apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: grids.example.com}
spec:
  group: example.com
  names: {kind: Grid, plural: grids}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                image: {type: string}
                size: {type: integer}
                nodes: {type: array, items: {type: object, properties: {id: {type: integer}}}}
                pools: {type: array, items: {type: object, properties: {name: {type: string}, count: {type: integer}}}}
            status: {type: object, properties: {observedGeneration: {type: integer}, ready: {type: boolean}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: parts.example.com}
spec:
  group: example.com
  names: {kind: Part, plural: parts}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}}}
