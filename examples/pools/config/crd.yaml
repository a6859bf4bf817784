apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.seatrial.dev}
spec:
  group: example.seatrial.dev
  names: {kind: Store, plural: stores}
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
              required: [image]
              properties:
                image: {type: string, minLength: 1}
                pools:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, count]
                    properties:
                      name: {type: string, pattern: "^[a-z]{1,16}$"}
                      count: {type: integer, minimum: 0}
            status:
              type: object
              properties:
                observedGeneration: {type: integer}
                ready: {type: boolean}
