# Lets a provider namespace's shoots claim addresses in the claimNamespace of an offered network:
#   sed 's/NAMESPACE/tenant/g; s/CLAIMS/ipam/g' claims-grant.yaml | kubectl apply -f -
# Keep nothing else in that namespace: the grant covers all of its Leases.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener-claims, namespace: CLAIMS}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch, create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener-claims-NAMESPACE, namespace: CLAIMS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener-claims}
subjects: [{kind: ServiceAccount, name: gardener, namespace: NAMESPACE}]
