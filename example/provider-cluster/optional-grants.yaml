# Grants beyond role.yaml. Each is optional: keep the ones that you want.
#   sed 's/NAMESPACE/tenant/g' optional-grants.yaml | kubectl apply -f -
---
# Expanding persistent volumes. The CSI driver needs both parts; with only the first, a volume grows unseen.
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
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: gardener-volume-expansion}
rules:
- {apiGroups: [""], resources: [persistentvolumes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gardener-volume-expansion-NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gardener-volume-expansion}
subjects: [{kind: ServiceAccount, name: gardener, namespace: NAMESPACE}]
