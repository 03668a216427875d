{{- /* The webhook configuration refers to the Service by this name. */ -}}
{{- define "name" -}}
gardener-extension-admission-kubevirt
{{- end }}

{{- define "metadata" -}}
name: {{ include "name" . }}
namespace: {{ .Release.Namespace }}
labels:
  app.kubernetes.io/name: {{ include "name" . }}
{{- end }}
