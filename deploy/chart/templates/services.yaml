{{- if not (.Values.diff).only -}}
apiVersion: v1
kind: Service
metadata: {{- include "sealwright.metadata" (dict "root" . "suffix" "-metrics" "labels" (dict "app.kubernetes.io/component" "metrics")) | nindent 2 }}
spec:
  selector: {{- include "sealwright.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8081
      targetPort: metrics
{{- if and .Values.sealed.enabled .Values.sealed.service.create (not (include "sealwright.kubesealServiceIsForeign" .)) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Values.sealed.service.name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sealwright.labels" . | nindent 4 }}
spec:
  selector: {{- include "sealwright.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.sealed.service.port | default 8080 }}
      targetPort: http
{{- end }}
{{- end }}
