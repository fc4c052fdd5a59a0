{{- /* CRDs are templates, since Helm never upgrades those in a crds/ folder. Each is annotated so that it is never pruned. */ -}}
{{- range $folder, $wanted := dict "definitions" .Values.crds.install "policies" .Values.typePolicy.enabled "spec-policies" (.Values.specPolicy).enabled }}
{{- if and $wanted (not ($.Values.diff).only) }}
{{- range (include "sealwright.generated" (dict "root" $ "folder" $folder) | fromJson).all }}
{{- if not .foreign }}
---
{{ .text }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
