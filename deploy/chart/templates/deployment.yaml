{{- /* Roles, ports and probes follow from these, so each has a value of its own. */}}
{{- $values := dict "features" "sealed.enabled and its like" "namespaces" "namespaces" "all-namespaces" "namespaces" "additional-namespaces" "namespaces" "label-selector" "labelSelector" "key-namespace" "sealed.keyNamespace" "encryption-namespace" "encrypted.namespace" "leader-elect-lease" "fullnameOverride" "listen-addr" "ports.http" "listen-metrics-addr" "ports.metrics" }}
{{- range $flag, $value := $values }}
{{- if hasKey $.Values.flags $flag }}{{ fail (printf "flags.%s cannot be set. Use %s" $flag $value) }}{{ end }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (has (get .Values.flags "leader-elect" | toString | lower) (list "false" "f" "0")) }}
{{- fail "flags.leader-elect is false, so replicas must be 1: otherwise each would write" }}
{{- end }}
{{- if and (include "sealwright.isOn" (list . "metrics-auth")) (not (include "sealwright.isOn" (list . "metrics-secure"))) }}
{{- fail "flags.metrics-auth needs flags.metrics-secure, or callers' tokens would be sent in the clear" }}
{{- end }}
{{- if not (.Values.diff).only -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "sealwright.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "sealwright.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sealwright.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec: {{- include "sealwright.pod" (dict "root" . "command" "run") | nindent 6 }}
{{- end }}
