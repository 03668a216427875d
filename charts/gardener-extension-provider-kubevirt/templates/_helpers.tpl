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

{{- /* The operator's overwrite, and our own images unless that names them. */ -}}
{{- define "images" -}}
{{- $overwrite := .Values.imageVectorOverwrite | fromYaml }}
{{- if or $overwrite.Error (and .Values.imageVectorOverwrite (not $overwrite.images)) }}
{{- fail (printf "imageVectorOverwrite must be YAML with a list named images. %s" ($overwrite.Error | default "")) }}
{{- end }}
{{- $images := $overwrite.images | default list }}
{{- $named := list }}
{{- range $images }}{{ $named = append $named .name }}{{ end }}
{{- if not (has "machine-controller-manager-provider-kubevirt" $named) }}
{{- $images = append $images (dict "name" "machine-controller-manager-provider-kubevirt" "ref" .Values.images.driver) }}
{{- end }}
{{- if not (has "cloud-controller-manager-kubevirt" $named) }}
{{- if and (hasSuffix ":unpublished" .Values.images.cloudController) (not (hasSuffix ":unpublished" .Values.images.extension)) }}
{{- fail "set images.cloudController beside images.extension, or no shoot could pull it" }}
{{- end }}
{{- $images = append $images (dict "name" "cloud-controller-manager-kubevirt" "ref" .Values.images.cloudController) }}
{{- end }}
{{- dict "images" $images | toYaml }}
{{- end }}
