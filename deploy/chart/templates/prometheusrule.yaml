{{- with .Values.monitoring.alerts }}
{{- if and .enabled (not ($.Values.diff).only) }}
{{- $name := include "sealwright.name" $ }}
{{- $install := printf "job=\"%s-metrics\",namespace=\"%s\"" $name $.Release.Namespace }}
{{- $text := $.Files.Get "alerts.yaml" | replace "INSTALL" $install | replace "MAX_KEY_AGE_DAYS" (toJson .maxKeyAgeDays) }}
{{- $label := ternary "namespace" "exported_namespace" $.Values.monitoring.serviceMonitor.honorLabels }}
{{- $text = $text | replace "{JOB}" (printf "{job=\"%s-metrics\"}" $name) | replace "SECRET_NAMESPACE" $label }}
{{- $disabled := concat .disabled (ternary (list "SealwrightSealingKeyOld") list (empty .maxKeyAgeDays)) }}
{{- if not ($.Values.restart).enabled }}{{ $disabled = append $disabled "SealwrightRestartsHeld" }}{{ end }}
{{- $rules := list }}
{{- range (fromYaml $text).rules }}
{{- $_ := merge .labels (dict "job" (print $name "-metrics") "namespace" $.Release.Namespace) }}
{{- if not (has .alert $disabled) }}{{ $rules = append $rules . }}{{ end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "sealwright.metadata" (dict "root" $ "labels" .labels) | nindent 2 }}
spec:
  groups:
    - name: {{ quote $name }}
      rules: {{- toYaml $rules | nindent 8 }}
{{- end }}
{{- end }}
