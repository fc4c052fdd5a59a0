{{- define "sealwright.name" -}}
{{- $default := ternary .Release.Name (printf "%s-sealwright" .Release.Name) (contains "sealwright" .Release.Name) -}}
{{- .Values.fullnameOverride | default $default | trunc 55 | trimSuffix "-" -}}
{{- end -}}

{{/* For roles, which releases of one name in several namespaces would otherwise share. */}}
{{- define "sealwright.roleName" -}}
{{ include "sealwright.name" . }}.{{ .Release.Namespace }}
{{- end -}}

{{- define "sealwright.serviceAccount" -}}
{{- if .Values.serviceAccount.create -}}
{{ .Values.serviceAccount.name | default (include "sealwright.name" .) }}
{{- else -}}
{{ required "serviceAccount.name must name an existing ServiceAccount when serviceAccount.create is false" .Values.serviceAccount.name }}
{{- end -}}
{{- end -}}

{{- define "sealwright.selector" -}}
app.kubernetes.io/name: sealwright
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "sealwright.labels" -}}
{{- $own := dict "app.kubernetes.io/version" .Chart.AppVersion -}}
{{ merge (include "sealwright.selector" . | fromYaml) $own .Values.commonLabels | toYaml }}
{{- end -}}

{{/* The metadata of an object in the release's namespace. Takes: root, and optionally suffix, labels and annotations. */}}
{{- define "sealwright.metadata" -}}
name: {{ printf "%s%s" (include "sealwright.name" .root) (.suffix | default "") | quote }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- merge (include "sealwright.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 2 }}
{{- with .annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* The features that are on, separated by commas. */}}
{{- define "sealwright.features" -}}
{{- $on := list -}}
{{- range list "sealed" "encrypted" "mirror" "external" "restart" -}}
{{- if (get $.Values . | default dict).enabled }}{{ $on = append $on . }}{{ end -}}
{{- end -}}
{{- join "," $on | required "every feature is switched off. Enable at least one of sealed, encrypted, mirror, external and restart" -}}
{{- end -}}

{{/* Not empty if an object exists and is not this release's. Takes: root, apiVersion, kind, namespace and name. */}}
{{- define "sealwright.isForeign" -}}
{{- with lookup .apiVersion .kind .namespace .name -}}
{{- $said := .metadata.annotations | default dict -}}
{{- $owner := list (get $said "meta.helm.sh/release-namespace") (get $said "meta.helm.sh/release-name") -}}
{{- if not (deepEqual $owner (list $.root.Release.Namespace $.root.Release.Name)) }}true{{ end -}}
{{- end -}}
{{- end -}}

{{/*
The documents in a folder of generated files, for the features that are on. Takes: root and folder.
Gives JSON: {all: [{name, foreign, text}]}. With `offline`, the cluster is not asked.
*/}}
{{- define "sealwright.generated" -}}
{{- $all := list -}}
{{- range include "sealwright.features" .root | splitList "," -}}
{{- range $.root.Files.Get (printf "%s/%s.yaml" $.folder .) | splitList "\n---\n" | rest -}}
{{- $head := splitList "\nspec:\n" . | first | fromYaml -}}
{{- $query := dict "root" $.root "apiVersion" $head.apiVersion "kind" $head.kind "namespace" "" "name" $head.metadata.name -}}
{{- $foreign := and (not $.offline) (include "sealwright.isForeign" $query) -}}
{{- $all = append $all (dict "name" $head.metadata.name "foreign" $foreign "text" (ternary "" . (not (not $.offline)))) -}}
{{- end -}}
{{- end -}}
{{- dict "all" $all | toJson -}}
{{- end -}}

{{- define "sealwright.kubesealServiceIsForeign" -}}
{{ include "sealwright.isForeign" (dict "root" . "apiVersion" "v1" "kind" "Service" "namespace" .Release.Namespace "name" .Values.sealed.service.name) }}
{{- end -}}

{{/* Not empty if a switch in `flags` is on. Takes a list: the root, the flag, and "true" if it is on by default. */}}
{{- define "sealwright.isOn" -}}
{{- $value := get (first .).Values.flags (index . 1) | toString | lower -}}
{{- if or (has $value (list "true" "t" "1")) (and (has "true" (slice . 2)) (has $value (list "" "<nil>"))) }}true{{ end -}}
{{- end -}}
