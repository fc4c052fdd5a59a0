{{- define "sealwright.role" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "sealwright.roleMetadata" . }}
rules: {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "sealwright.roleMetadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "sealwright.roleName" .root }}{{ .suffix }}
subjects: {{- toYaml .subjects | nindent 2 }}
{{- end }}

{{- define "sealwright.roleMetadata" }}
  name: {{ include "sealwright.roleName" .root }}{{ .suffix }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "sealwright.labels" .root | nindent 4 }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $home := .Release.Namespace }}

{{- /* The operator's rules by namespace, where "" is the cluster. */}}
{{- $needs := list (list $home "home") }}
{{- range .Values.namespaces | default (list "") | uniq }}{{ $needs = append $needs (list . "served") }}{{ end }}
{{- if or .Values.rbac.clusterRead (not .Values.namespaces) }}{{ $needs = append $needs (list "" "clusterRead") }}{{ end }}
{{- if not .Values.namespaces }}{{ $needs = append $needs (list "" "clusterWrite") }}{{ end }}
{{- if .Values.sealed.enabled }}{{ $needs = append $needs (list (.Values.sealed.keyNamespace | default $home) "keys") }}{{ end }}
{{- if (.Values.sops).enabled }}{{ $needs = append $needs (list $home "keys") }}{{ end }}
{{- if .Values.encrypted.enabled }}
{{- $place := .Values.encrypted.namespace | default $home }}
{{- $needs = concat $needs (list (list $place "keys") (list $place "configs")) }}
{{- end }}
{{- if or (.Values.keyBackup).recipients (get (.Values.flags | default dict) "key-backup-recipient") }}
{{- $needs = concat $needs (list (list $home "keys") (list $home "backup")) }}
{{- end }}
{{- if include "sealwright.isOn" (list . "metrics-auth") }}{{ $needs = append $needs (list "" "reviews") }}{{ end }}
{{- $rules := dict }}
{{- range uniq $needs }}
{{- $_ := set $rules (first .) (print (get $rules (first .)) (include (print "sealwright.rules." (last .)) $)) }}
{{- end }}

{{- $operator := list (dict "kind" "ServiceAccount" "name" (include "sealwright.serviceAccount" .) "namespace" $home) }}
{{- range $namespace, $text := $rules }}
{{- if ($.Values.diff).only }}{{ $text = include "sealwright.rules.onlyReading" $text }}{{ end }}
{{- if $text }}
{{- include "sealwright.role" (dict "root" $ "namespace" $namespace "suffix" "" "rules" $text "subjects" $operator) }}
{{- end }}
{{- end }}

{{- if and .Values.sealed.enabled .Values.sealed.clients (not (.Values.diff).only) }}
{{- $text := include "sealwright.rules.clients" .Values.sealed.service }}
{{- include "sealwright.role" (dict "root" . "namespace" $home "suffix" ".clients" "rules" $text "subjects" .Values.sealed.clients) }}
{{- end }}

{{- if and .Values.external.enabled .Values.external.aggregateRoles (not .Values.namespaces) (not (.Values.diff).only) }}
{{- /* Kubernetes adds what view has to edit, and what edit has to admin. */}}
{{- $chosen := kindIs "slice" .Values.external.aggregateRoles | ternary .Values.external.aggregateRoles (list "view" "edit") }}
{{- range $role, $verbs := dict "view" "[get, list, watch]" "edit" "[create, update, patch, delete, deletecollection]" }}
{{- $into := eq $role "view" | ternary $chosen (without $chosen "view") }}
{{- if $into }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "sealwright.roleMetadata" (dict "root" $ "suffix" (print "." $role)) }}
    {{- range uniq $into }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
rules:
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, {{ if include "sealwright.isOn" (list $ "enable-push-secret-reconciler" "true") }}pushsecrets, {{ end }}secretstores]
    verbs: {{ $verbs }}
  - apiGroups: [generators.external-secrets.io]
    resources: {{ include "sealwright.generators" $ }}
    verbs: {{ $verbs }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
