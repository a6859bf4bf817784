---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reference-operator
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - nodes
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - create
  - get
  - list
  - update
  - watch
- apiGroups:
  - reference.seatrial.dev
  resources:
  - databases
  verbs:
  - get
  - list
  - update
  - watch
- apiGroups:
  - reference.seatrial.dev
  resources:
  - databases/finalizers
  - databases/status
  - machines/status
  verbs:
  - update
- apiGroups:
  - reference.seatrial.dev
  resources:
  - infrastructures
  - machines
  - pilots
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - reference.seatrial.dev
  resources:
  - machinesets
  verbs:
  - delete
  - get
  - list
  - watch
