{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicas) 1) (not (.Values.diff).only) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "sealwright.metadata" (dict "root" .) | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sealwright.selector" . | nindent 6 }}
{{- end }}
