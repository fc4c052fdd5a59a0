{{- with .Values.networkPolicy }}
{{- if and .enabled (not ($.Values.diff).only) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "sealwright.metadata" (dict "root" $) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "sealwright.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    {{- range $port, $peers := dict "http" .httpFrom "metrics" .metricsFrom }}
    - ports:
        - port: {{ $port }}
      {{- with $peers }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  {{- with .egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
