apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "metadata" . | nindent 2 }}
# gardener-resource-manager mounts a short-lived token instead.
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "name" . }}
rules:
- apiGroups: [extensions.gardener.cloud]
  resources: [clusters]
  verbs: [get, list, watch]
- apiGroups: [extensions.gardener.cloud]
  resources: [infrastructures, infrastructures/status, workers, workers/status, controlplanes, controlplanes/status, bastions, bastions/status]
  verbs: [get, list, watch, patch, update]
- apiGroups: [machine.sapcloud.io]
  resources: [machineclasses, machinedeployments, machinesets, machines]
  verbs: [get, list, watch, create, patch, delete, deletecollection]
- apiGroups: [resources.gardener.cloud]
  resources: [managedresources]
  verbs: [get, create, patch, update, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, create, patch, update, delete, deletecollection]
# The Worker scales machine-controller-manager, and restarts it when it is stuck.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments/scale]
  resourceNames: [machine-controller-manager]
  verbs: [get, patch, update]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, delete]
# The extension registers its own webhooks, and has its namespace own them.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  verbs: [create]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [{{ include "name" . }}]
  verbs: [get, patch, update]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "name" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "name" . }}}
subjects:
- {kind: ServiceAccount, name: {{ include "name" . }}, namespace: {{ .Release.Namespace }}}
---
# Leader election and the heartbeat.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "metadata" . | nindent 2 }}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, patch, update]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "name" . }}}
subjects:
- {kind: ServiceAccount, name: {{ include "name" . }}, namespace: {{ .Release.Namespace }}}
