apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: rings}
webhooks:
  - name: validate.example.com
    clientConfig: {service: {name: tiny, namespace: system}}
    sideEffects: None
    admissionReviewVersions: [v1]
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [rings], operations: [CREATE, UPDATE]}]
