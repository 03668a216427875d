# All that shoots need in their namespace of the provider cluster. Without policy.yaml, it lets a team harm others.
#   kubectl apply -n NAMESPACE -f role.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gardener
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gardener
rules:
# Nodes
- apiGroups: [kubevirt.io]
  resources: [virtualmachines]
  verbs: [get, list, watch, create, delete]
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstances]
  verbs: [get, list, watch, delete]
- apiGroups: [cdi.kubevirt.io]
  resources: [datavolumes]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, create, update, delete]
# Networks
- apiGroups: [k8s.cni.cncf.io]
  resources: [network-attachment-definitions]
  verbs: [get, list, delete]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, create, update, delete]
# Claims of static addresses, and what the operator is told of pools and machines
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch, create, update, delete]
# Load balancers
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch, create, update, delete]
# Without it, OpenShift refuses endpoints on its pod network. policy.yaml limits them in its place.
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices/restricted]
  verbs: [create]
# Persistent volumes and their snapshots
- apiGroups: [subresources.kubevirt.io]
  resources: [virtualmachines/addvolume, virtualmachines/removevolume, virtualmachineinstances/removevolume]
  verbs: [update]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, delete]
- apiGroups: [snapshot.storage.k8s.io]
  resources: [volumesnapshots]
  verbs: [get, list, create, patch, delete]
# What a Shoot is checked against before anything is created
- apiGroups: [cdi.kubevirt.io]
  resources: [datasources]
  verbs: [get]
- apiGroups: [instancetype.kubevirt.io]
  resources: [virtualmachineinstancetypes, virtualmachinepreferences]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps] # the CA of an image's source
  verbs: [get]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list]
# In a Role, this is the namespace itself and no other. Its UID tells this cluster from another.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gardener
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener}
subjects:
- {kind: ServiceAccount, name: gardener}
