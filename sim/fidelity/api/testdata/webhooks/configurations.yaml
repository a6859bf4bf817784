# The test gives each webhook its address, confines it to the test's namespaces, and fills in sideEffects.
kind: MutatingWebhookConfiguration
apiVersion: admissionregistration.k8s.io/v1
metadata: {name: compared}
webhooks:
  - name: again.example.com
    reinvocationPolicy: IfNeeded
    objectSelector: {matchLabels: {again: "yes"}}
    rules: &all [{apiGroups: ["*"], apiVersions: [v1], resources: ["*/*"], operations: ["*"]}]
  - {name: mutate.example.com, timeoutSeconds: 2, rules: *all}
  - name: optional.example.com
    failurePolicy: Ignore
    admissionReviewVersions: [v2, v1beta1]
    objectSelector: {matchLabels: {optional: "yes"}}
    rules: *all
---
kind: ValidatingWebhookConfiguration
apiVersion: admissionregistration.k8s.io/v1
metadata: {name: compared}
webhooks:
  - name: validate.example.com
    objectSelector: &validated {matchExpressions: [{key: unvalidated, operator: DoesNotExist}]}
    rules: [{apiGroups: ["*"], apiVersions: [v1], resources: ["*/*"], operations: ["*"]}]
  - name: exact.example.com
    matchPolicy: Exact
    objectSelector: *validated
    rules: [{apiGroups: [test.seatrial.dev], apiVersions: [v1beta1], resources: [widgets], operations: [CREATE]}]
  - name: conditional.example.com
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]
    matchConditions:
      - {name: allowed, expression: "authorizer.group('').resource('pods').check('get').allowed()"}
      - {name: wanted, expression: "request.userInfo.username == 'seatrial' && object.metadata.labels.wanted == 'yes'"}
