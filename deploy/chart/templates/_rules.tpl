{{/* What the operator needs in each namespace that it serves. */}}
{{- define "sealwright.rules.served" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
# The Secrets that these name are key material, which is guarded whichever features run.
- apiGroups: [k8s.amaiz.com]
  resources: [secretencryptionconfigs]
  verbs: [list, watch]
{{- if .Values.sealed.enabled }}
{{- include "sealwright.rules.reconcile" (list "bitnami.com" "sealedsecrets") }}
{{- end }}
{{- if .Values.encrypted.enabled }}
{{- include "sealwright.rules.reconcile" (list "k8s.amaiz.com" "encryptedsecrets") }}
{{- end }}
{{- if (.Values.sops).enabled }}
{{- include "sealwright.rules.reconcile" (list "isindir.github.com" "sopssecrets") }}
{{- end }}
{{- if .Values.mirror.enabled }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- if .Values.external.enabled }}
{{- $kinds := list "externalsecrets" }}
{{- range $kind, $flag := dict "pushsecrets" "enable-push-secret-reconciler" "secretstores" "enable-secret-store-reconciler" }}
{{- if include "sealwright.isOn" (list $ $flag "true") }}
{{- $kinds = append $kinds $kind }}
{{- else }}
- apiGroups: [external-secrets.io]
  resources: [{{ $kind }}]
  verbs: [get, list, watch]
{{- end }}
{{- end }}
{{- include "sealwright.rules.reconcile" (prepend $kinds "external-secrets.io") }}
# For finalizers.
- apiGroups: [external-secrets.io]
  resources: [{{ join ", " $kinds }}]
  verbs: [patch]
- apiGroups: [generators.external-secrets.io]
  resources: {{ include "sealwright.generators" . }}
  verbs: [get, list, watch]
{{- if not .Values.mirror.enabled }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch{{ if include "sealwright.isOn" (list . "unsafe-allow-generic-targets") }}, create, update, patch, delete{{ end }}]
{{- end }}
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [get]
{{- if .Values.external.serviceAccountTokens }}
- apiGroups: [""]
  resources: [serviceaccounts/token]
  verbs: [create]
{{- end }}
{{- end }}
{{- if (.Values.restart).enabled }}
{{- include "sealwright.rules.restart" . }}
{{- end }}
{{- end }}

{{/* templates/restart-policy.yaml confines `patch`. Nothing can confine the right to create Jobs. */}}
{{- define "sealwright.rules.restart" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [list, watch, patch]
{{- if include "sealwright.isOn" (list . "is-argo-rollouts") }}
- apiGroups: [argoproj.io]
  resources: [rollouts]
  verbs: [list, watch, patch]
{{- end }}
{{- if include "sealwright.isOn" (list . "restart-jobs") }}
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [get, list, watch, patch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [create]
{{- end }}
{{- end }}

{{/* Cluster-wide reads, none of which shows a Secret. */}}
{{- define "sealwright.rules.clusterRead" }}
{{- $names := list }}
{{- range (include "sealwright.generated" (dict "root" . "folder" "definitions" "offline" true) | fromJson).all }}
{{- $names = append $names .name }}
{{- end }}
{{- if not .Values.encrypted.enabled }}
{{- $names = append $names "secretencryptionconfigs.k8s.amaiz.com" }}
{{- end }}
{{- with $names }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: {{- toYaml . | nindent 4 }}
  verbs: [get, list, watch]
{{- end }}
{{- if or .Values.mirror.enabled .Values.external.enabled (.Values.restart).enabled }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
{{- end }}
{{- if .Values.external.enabled }}
- apiGroups: [external-secrets.io]
  resources: [clustersecretstores]
  verbs: [get, list, watch]
- apiGroups: [generators.external-secrets.io]
  resources: [clustergenerators]
  verbs: [get, list, watch]
{{- end }}
{{- end }}

{{/* Cluster-wide objects are served only by an install that sees every namespace. */}}
{{- define "sealwright.rules.clusterWrite" }}
{{- if .Values.external.enabled }}
{{- $kinds := list "clustersecretstores" }}
{{- $made := list }}
{{- range $kind, $flag := dict "externalsecrets" "enable-cluster-external-secret-reconciler" "pushsecrets" "enable-cluster-push-secret-reconciler" }}
{{- if include "sealwright.isOn" (list $ $flag "true") }}
{{- $kinds = append $kinds (print "cluster" $kind) }}
{{- $made = append $made $kind }}
{{- end }}
{{- end }}
{{- include "sealwright.rules.reconcile" (prepend $kinds "external-secrets.io") }}
- apiGroups: [external-secrets.io]
  resources: [{{ join ", " $kinds }}]
  verbs: [patch]
{{- with $made }}
- apiGroups: [external-secrets.io]
  resources: [{{ join ", " . }}]
  verbs: [create, update, delete]
{{- end }}
{{- if has "externalsecrets" $made }}
# To release the finalizers that External Secrets Operator leaves on Namespaces.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [patch]
{{- end }}
{{- end }}
{{- end }}

{{/* For --metrics-auth. */}}
{{- define "sealwright.rules.reviews" }}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{/* Takes rules as text, and leaves what `sealwright diff` needs of them: reading, and tokens for stores' logins. */}}
{{- define "sealwright.rules.onlyReading" }}
{{- range fromYamlArray . }}
{{- $verbs := has "serviceaccounts/token" .resources | ternary .verbs (without .verbs "create" "update" "patch" "delete") }}
{{- if $verbs }}
{{ set . "verbs" $verbs | list | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* In the release's namespace: the Lease, the record key, journals, ledgers of leases and the published certificate. */}}
{{- define "sealwright.rules.home" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "sealwright.name" . | quote }}]
  verbs: [get, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, create, {{ if .Values.external.enabled }}update, {{ end }}delete]
{{- if .Values.sealed.enabled }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [sealwright-certificate]
  verbs: [get, list, watch, patch]
{{- end }}
{{- end }}

{{/* Where keys live. They are read and made, and never changed. */}}
{{- define "sealwright.rules.keys" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
{{- end }}

{{/* For --key-backup-recipient. */}}
{{- define "sealwright.rules.backup" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [sealwright-key-backup]
  verbs: [get, list, watch, patch]
{{- end }}

{{- define "sealwright.rules.configs" }}
- apiGroups: [k8s.amaiz.com]
  resources: [secretencryptionconfigs]
  verbs: [get, list, watch]
- apiGroups: [k8s.amaiz.com]
  resources: [secretencryptionconfigs/status]
  verbs: [patch]
{{- end }}

{{/* Takes a list: an API group, then resources. OpenShift asks for `finalizers` before an object may own another. */}}
{{- define "sealwright.rules.reconcile" }}
- apiGroups: [{{ first . }}]
  resources: [{{ rest . | join ", " }}]
  verbs: [get, list, watch]
- apiGroups: [{{ first . }}]
  resources: [{{ rest . | join "/status, " }}/status]
  verbs: [patch]
- apiGroups: [{{ first . }}]
  resources: [{{ rest . | join "/finalizers, " }}/finalizers]
  verbs: [update]
{{- end }}

{{/* The namespaced generators, as a YAML list. */}}
{{- define "sealwright.generators" -}}
{{- $names := regexFindAll "\\w+\\.generators\\.external-secrets\\.io" (.Files.Get "definitions/external.yaml") -1 -}}
[{{ without $names "clustergenerators.generators.external-secrets.io" | join ", " | replace ".generators.external-secrets.io" "" }}]
{{- end }}

{{/* For whoever seals. Takes sealed.service. */}}
{{- define "sealwright.rules.clients" }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [sealwright-certificate]
  verbs: [get]
{{- if .create }}
- apiGroups: [""]
  resources: [services]
  resourceNames: [{{ quote .name }}]
  verbs: [get]
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: [{{ quote .name }}, "http:{{ .name }}:", "http:{{ .name }}:http"]
  verbs: [get, create]
{{- end }}
{{- end }}
