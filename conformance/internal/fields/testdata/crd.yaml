apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  names: {kind: Store, plural: stores}
  scope: Namespaced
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
                image: {type: string}
                paused: {type: boolean}
                updateStrategy: {type: string}
                storageSize: {type: string}
                labels: {type: object, additionalProperties: {type: string}}
                level: {type: string, enum: [info, debug], default: info}
                keep: {type: string, pattern: "^[0-9]+[sm]$"}
                pools:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, enum: [hot]}
                      size: {type: integer}
                      weight: {type: integer, minimum: 5, maximum: 6}
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      key: {type: string}
                      operator: {type: string}
                      effect: {type: string}
                      tolerationSeconds: {type: integer}
                backup:
                  type: object
                  required: [url]
                  properties:
                    url: {type: string}
                    compress: {type: boolean}
                tuning:
                  type: object
                  properties:
                    compaction: {type: string}
