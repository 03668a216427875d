{{- /* The webhook configuration refers to the Service by this name. */ -}}
{{- define "name" -}}
gardener-extension-provider-kubevirt
{{- end }}

{{- define "labels" -}}
app.kubernetes.io/name: {{ include "name" . }}
{{- end }}

{{- define "metadata" -}}
name: {{ include "name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "labels" . | nindent 2 }}
{{- end }}

{{- define "config" -}}
{{- merge (dict "apiVersion" "kubevirt.provider.extensions.config.gardener.cloud/v1alpha1" "kind" "ControllerConfiguration") .Values.config | toYaml }}
{{- end }}

{{- /* The operator's overwrite, and the driver's image unless that names one. */ -}}
{{- define "images" -}}
{{- $overwrite := .Values.imageVectorOverwrite | fromYaml }}
{{- if or $overwrite.Error (and .Values.imageVectorOverwrite (not $overwrite.images)) }}
{{- fail (printf "imageVectorOverwrite must be YAML with a list named images. %s" ($overwrite.Error | default "")) }}
{{- end }}
{{- $images := $overwrite.images | default list }}
{{- $driver := dict "name" "machine-controller-manager-provider-kubevirt" "ref" .Values.images.driver }}
{{- $named := false }}
{{- range $images }}{{ $named = or $named (eq .name $driver.name) }}{{ end }}
{{- dict "images" (ternary $images (append $images $driver) $named) | toYaml }}
{{- end }}
