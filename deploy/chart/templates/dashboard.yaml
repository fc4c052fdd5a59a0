{{- with .Values.monitoring.dashboard }}
{{- if and .enabled (not ($.Values.diff).only) }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sealwright.metadata" (dict "root" $ "suffix" "-grafana" "labels" .labels "annotations" .annotations) | nindent 2 }}
data:
  sealwright.json: {{ $.Files.Get "dashboard.json" | toYaml | indent 2 | trim }}
{{- end }}
{{- end }}
