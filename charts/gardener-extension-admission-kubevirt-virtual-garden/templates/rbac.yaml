apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gardener-extension-admission-kubevirt
rules:
- apiGroups: [core.gardener.cloud]
  resources: [cloudprofiles, namespacedcloudprofiles]
  verbs: [get, list, watch]
# What a binding refers to.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
- apiGroups: [core.gardener.cloud]
  resources: [internalsecrets]
  verbs: [get]
- apiGroups: [security.gardener.cloud]
  resources: [workloadidentities]
  verbs: [get]
# Which shoots live on credentials that are being changed, and which credentials a Shoot has.
- apiGroups: [core.gardener.cloud]
  resources: [shoots]
  verbs: [list]
- apiGroups: [core.gardener.cloud]
  resources: [secretbindings]
  verbs: [get, list]
- apiGroups: [security.gardener.cloud]
  resources: [credentialsbindings]
  verbs: [get, list]
# The component registers its own webhooks, and has its namespace own them.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  verbs: [create]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
  resourceNames: [gardener-extension-admission-kubevirt]
  verbs: [get, patch, update]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gardener-extension-admission-kubevirt
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gardener-extension-admission-kubevirt}
subjects:
- kind: ServiceAccount
  name: {{ .Values.gardener.virtualCluster.serviceAccount.name | quote }}
  namespace: {{ .Values.gardener.virtualCluster.serviceAccount.namespace | quote }}
