- path: rbac.authorization.k8s.io/v1/roles
  weight: 1
  sample: &role
    rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]
  variants: &rules
    - rules: [{apiGroups: [apps], resources: [statefulsets], resourceNames: [db], verbs: ["*"]}]
    - rules: [{nonResourceURLs: [/metrics], verbs: [get]}]

- path: /apis/rbac.authorization.k8s.io/v1/clusterroles
  weight: 1
  sample: *role
  variants: *rules

- path: rbac.authorization.k8s.io/v1/rolebindings
  weight: 1
  sample:
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
    subjects: [{kind: ServiceAccount, name: db}]
  variants: &bindings
    - roleRef: {kind: ClusterRole, name: other}
    - subjects: [{kind: User, name: someone}, {kind: Group, name: people, apiGroup: rbac.authorization.k8s.io}]

- path: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
  weight: 1
  sample:
    roleRef: {kind: ClusterRole, name: reader}
    subjects: [{kind: ServiceAccount, name: db, namespace: $ns}]
  variants: *bindings
