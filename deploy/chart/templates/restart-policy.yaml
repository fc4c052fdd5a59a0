{{/* CEL: two maps are equal, but for some keys. Takes a list: the variable that holds both, then those keys. */}}
{{- define "sealwright.sameExcept" -}}
{{- $pair := print "variables." (first .) -}}
{{ $pair }}.all(one, one.all(key, key in {{ rest . | toJson }} || {{ $pair }}.all(other, key in other && other[key] == one[key])))
{{- end -}}

{{/* CEL: a field of both maps of a variable, or an empty map where it is absent. Takes a list: the variable and the field. */}}
{{- define "sealwright.bothAt" -}}
variables.{{ first . }}.map(one, '{{ last . }}' in one && one.{{ last . }} != null ? one.{{ last . }} : dyn({}))
{{- end -}}

{{- if and (.Values.restart).enabled (not .Values.restart.unconfined) (not (.Values.diff).only) }}
{{- $name := print (include "sealwright.roleName" .) ".restart" }}
{{- $pausedAt := get .Values.flags "pause-deployment-time-annotation" | default "deployment.reloader.stakater.com/paused-at" }}
{{- /* The right to patch a workload is the right to run any image as any ServiceAccount. This leaves only what a restart needs. */}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "sealwright.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [apps], apiVersions: ["*"], operations: [UPDATE], resources: [deployments, statefulsets, daemonsets] }
      - { apiGroups: [batch], apiVersions: ["*"], operations: [UPDATE], resources: [cronjobs, jobs] }
      - { apiGroups: [argoproj.io], apiVersions: ["*"], operations: [UPDATE], resources: [rollouts] }
  matchConditions:
    - name: by-the-operator
      expression: {{ printf "request.userInfo.username == 'system:serviceaccount:%s:%s'" .Release.Namespace (include "sealwright.serviceAccount" .) | quote }}
  # Each variable is a pair: that part of the object before the change, and after it.
  variables:
    - { name: whole, expression: "[dyn(oldObject), dyn(object)]" }
    {{- range list (list "meta" "whole" "metadata") (list "annotations" "meta" "annotations") (list "spec" "whole" "spec") (list "template" "spec" "template") (list "podMeta" "template" "metadata") (list "podAnnotations" "podMeta" "annotations") }}
    - { name: {{ first . }}, expression: {{ include "sealwright.bothAt" (rest .) | quote }} }
    {{- end }}
    - name: resumes
      expression: {{ printf "%s in variables.annotations[0] && !(%s in variables.annotations[1]) && !('paused' in variables.spec[1])" (quote $pausedAt) (quote $pausedAt) | quote }}
  validations:
    {{- $message := "Sealwright may change only its own annotations on a workload" }}
    {{- $parts := list
      (list "whole" "metadata" "spec")
      (list "meta" "annotations" "generation" "managedFields" "resourceVersion")
      (list "annotations" "sealwright.dev/baseline" "deprecated.daemonset.template.generation" $pausedAt)
      (list "spec" "template" "restartAt" "paused")
      (list "template" "metadata")
      (list "podMeta" "annotations")
      (list "podAnnotations" "sealwright.dev/restart") }}
    {{- range $parts }}
    - { expression: {{ include "sealwright.sameExcept" . | quote }}, message: {{ $message }}, reason: Forbidden }
    {{- end }}
    # A pause that Reloader left behind may be ended.
    - expression: {{ printf "variables.resumes || ((%s) && (%s))" (include "sealwright.sameExcept" (list "spec" "template" "restartAt")) (include "sealwright.sameExcept" (list "annotations" "sealwright.dev/baseline" "deprecated.daemonset.template.generation")) | quote }}
      message: {{ $message }}
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "sealwright.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
