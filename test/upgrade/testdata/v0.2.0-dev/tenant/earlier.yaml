---
apiVersion: v1
kind: Namespace
metadata:
  name: earlier
spec: {}
status: {}
---
apiVersion: v1
kind: Namespace
metadata:
  name: ipam
spec: {}
status: {}
---
apiVersion: v1
automountServiceAccountToken: false
kind: ServiceAccount
metadata:
  name: gardener
  namespace: earlier
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener
  namespace: earlier
rules:
- apiGroups:
  - kubevirt.io
  resources:
  - virtualmachines
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - kubevirt.io
  resources:
  - virtualmachineinstances
  verbs:
  - get
  - list
  - watch
  - delete
- apiGroups:
  - cdi.kubevirt.io
  resources:
  - datavolumes
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - create
  - update
  - delete
- apiGroups:
  - k8s.cni.cncf.io
  resources:
  - network-attachment-definitions
  verbs:
  - get
  - list
  - create
  - update
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - get
  - list
  - create
  - update
  - delete
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - list
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - subresources.kubevirt.io
  resources:
  - virtualmachines/addvolume
  - virtualmachines/removevolume
  - virtualmachineinstances/removevolume
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - delete
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - cdi.kubevirt.io
  resources:
  - datasources
  verbs:
  - get
- apiGroups:
  - instancetype.kubevirt.io
  resources:
  - virtualmachineinstancetypes
  - virtualmachinepreferences
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - resourcequotas
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener
  namespace: earlier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gardener
subjects:
- kind: ServiceAccount
  name: gardener
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener-volume-expansion
  namespace: earlier
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener-volume-expansion
  namespace: earlier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gardener-volume-expansion
subjects:
- kind: ServiceAccount
  name: gardener
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gardener-volume-expansion
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gardener-volume-expansion-earlier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gardener-volume-expansion
subjects:
- kind: ServiceAccount
  name: gardener
  namespace: earlier
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gardener-shared
rules:
- apiGroups:
  - k8s.cni.cncf.io
  resources:
  - network-attachment-definitions
  verbs:
  - get
- apiGroups:
  - cdi.kubevirt.io
  resources:
  - datasources
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gardener-shared-earlier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gardener-shared
subjects:
- kind: ServiceAccount
  name: gardener
  namespace: earlier
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener-migration
  namespace: earlier
rules:
- apiGroups:
  - kubevirt.io
  resources:
  - virtualmachineinstancemigrations
  verbs:
  - get
  - list
  - watch
  - create
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener-migration
  namespace: earlier
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gardener-migration
subjects:
- kind: ServiceAccount
  name: gardener
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener-claims
  namespace: ipam
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - list
  - create
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener-claims-earlier
  namespace: ipam
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: gardener-claims
subjects:
- kind: ServiceAccount
  name: gardener
  namespace: earlier
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: gardener
  namespace: earlier
spec:
  hard:
    requests.memory: 1Ti
    requests.storage: 10Ti
    services.loadbalancers: "20"
status: {}
