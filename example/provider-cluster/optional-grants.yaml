# Grants beyond role.yaml. Each is optional: keep the ones that you want.
#   sed 's/NAMESPACE/tenant/g' optional-grants.yaml | kubectl apply -f -
---
# Expanding persistent volumes.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener-volume-expansion, namespace: NAMESPACE}
rules:
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener-volume-expansion, namespace: NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-volume-expansion}
subjects: [{kind: ServiceAccount, name: gardener}]
---
# Looking at hosts, for a team that runs `gardener-kubevirt check` by itself. The operator's own kubeconfig needs no grant.
# It shows the pods and VMs of all namespaces, so give it only to whom you trust with that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gardener.NAMESPACE.check}
rules:
- {apiGroups: [""], resources: [nodes, pods], verbs: [list]}
- {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
- {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gardener.NAMESPACE.check}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gardener.NAMESPACE.check}
subjects: [{kind: ServiceAccount, name: gardener, namespace: NAMESPACE}]
---
# Reading the shared networks and DataSources in other namespaces, so that they are verified before they are used.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gardener.NAMESPACE.shared}
rules:
- {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [get]}
- {apiGroups: [cdi.kubevirt.io], resources: [datasources], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gardener.NAMESPACE.shared}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gardener.NAMESPACE.shared}
subjects: [{kind: ServiceAccount, name: gardener, namespace: NAMESPACE}]
---
# Live migration when a host is drained. Without this, VMs are replaced.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener-migration, namespace: NAMESPACE}
rules:
- {apiGroups: [kubevirt.io], resources: [virtualmachineinstancemigrations], verbs: [get, list, watch, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener-migration, namespace: NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-migration}
subjects: [{kind: ServiceAccount, name: gardener}]
---
# A Shoot's own tenantNetworks and sharedNetworks. It lets the team run any CNI config on the hosts, and join any
# network, other teams' included, so give it only to whom you trust with that.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener-networks, namespace: NAMESPACE}
rules:
- {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener-networks, namespace: NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-networks}
subjects: [{kind: ServiceAccount, name: gardener}]
