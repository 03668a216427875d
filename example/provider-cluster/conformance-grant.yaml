# What `make conformance` needs beyond role.yaml to play a drain and a full quota. Without it, those steps are skipped.
#   kubectl apply -n NAMESPACE -f conformance-grant.yaml
# It lets the credentials lift the namespace's quota, so use a namespace for trying things, or delete it afterwards.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener-conformance}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- {apiGroups: [""], resources: [resourcequotas], verbs: [create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener-conformance}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-conformance}
subjects: [{kind: ServiceAccount, name: gardener}]
