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
{{- range $value, $name := dict "cloudController" "cloud-controller-manager-kubevirt" "csiDriver" "csi-driver-kubevirt" }}
{{- if not (has $name $named) }}
{{- $image := get $.Values.images $value }}
{{- if and (hasSuffix ":unpublished" $image) (not (hasSuffix ":unpublished" $.Values.images.extension)) }}
{{- fail (printf "set images.%s beside images.extension, or no shoot could pull it" $value) }}
{{- end }}
{{- $images = append $images (dict "name" $name "ref" $image) }}
{{- end }}
{{- end }}
{{- dict "images" $images | toYaml }}
{{- end }}
