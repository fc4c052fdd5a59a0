{{- with .Values.monitoring.serviceMonitor }}
{{- if and .enabled (not ($.Values.diff).only) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "sealwright.metadata" (dict "root" $ "labels" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "sealwright.selector" $ | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      interval: {{ .interval }}
      honorLabels: {{ .honorLabels }}
      {{- if include "sealwright.isOn" (list $ "metrics-secure") }}
      scheme: https
      tlsConfig: {{- .tlsConfig | default (dict "insecureSkipVerify" true) | toYaml | nindent 8 }}
      {{- end }}
      {{- if include "sealwright.isOn" (list $ "metrics-auth") }}
      {{- if .authorization }}
      authorization: {{- toYaml .authorization | nindent 8 }}
      {{- else }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      {{- end }}
      {{- end }}
{{- end }}
{{- end }}
