{{- /* `helm upgrade --reuse-values` brings no new defaults, so `diff` may be absent. */ -}}
{{- if or (.Values.diff).enabled (.Values.diff).only }}
{{- $name := include "sealwright.name" . }}
{{- if and .Values.diff.only (lookup "apps/v1" "Deployment" .Release.Namespace $name) }}
{{- fail (printf "diff.only would remove the Deployment %s. Beside a running operator, use diff.enabled" $name) }}
{{- end }}
{{- /* With a name of its own, the Pod is selected by no Service, budget or Deployment of the operator. */}}
{{- $selector := merge (dict "app.kubernetes.io/name" "sealwright-diff") (include "sealwright.selector" . | fromYaml) }}
{{- $labels := merge (deepCopy $selector) (include "sealwright.labels" . | fromYaml) }}
{{- $pod := include "sealwright.pod" (dict "root" . "command" "diff") }}
{{- /* A Job runs once and cannot be changed, so each revision and each change of the Pod gets a new one. */}}
{{- $run := list .Release.Revision $pod $labels .Values.podLabels .Values.podAnnotations | toJson | sha256sum | trunc 6 }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ printf "%s-diff-%s" (trunc 50 $name | trimSuffix "-") $run | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  # Exit status 1 is a result, which a second run would only repeat.
  backoffLimit: 0
  template:
    metadata:
      labels: {{- merge (deepCopy $labels) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      restartPolicy: Never
      {{- $pod | nindent 6 }}
{{- with .Values.networkPolicy }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ print $name "-diff" | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- with .egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
