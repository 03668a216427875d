# Lets KubeVirt clone a provider namespace's root disks from the DataSources in another namespace:
#   sed 's/NAMESPACE/tenant/g; s/IMAGES/images/g' images-grant.yaml | kubectl apply -f -
# The grant covers all volumes there.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener.NAMESPACE.images, namespace: IMAGES}
rules:
- {apiGroups: [cdi.kubevirt.io], resources: [datavolumes/source], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener.NAMESPACE.images, namespace: IMAGES}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener.NAMESPACE.images}
subjects: [{kind: ServiceAccount, name: default, namespace: NAMESPACE}]
