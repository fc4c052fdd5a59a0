{{- define "sealwright.flagValue" -}}
{{- if kindIs "slice" . }}{{ join "," . }}
{{- else if kindIs "map" . }}{{ $pairs := list }}{{ range $name, $value := . }}{{ $pairs = append $pairs (print $name "=" $value) }}{{ end }}{{ join "," $pairs }}
{{- else if kindIs "float64" . }}{{ toJson . }}
{{- else }}{{ . }}
{{- end -}}
{{- end -}}

{{/* The Pod's spec, for the Deployment and for the Job. Takes: root, and command, which is run or diff. */}}
{{- define "sealwright.pod" -}}
{{- $root := .root }}
{{- $command := .command }}
{{- $serves := eq $command "run" }}
{{- $sops := ternary $root.Values.sops dict (($root.Values.sops).enabled | default false) }}
{{- $ageKey := ($sops.ageKeySecret).name }}
{{- with $root -}}
serviceAccountName: {{ include "sealwright.serviceAccount" . | quote }}
automountServiceAccountToken: true
{{- /* A Service's variables would start with SEALWRIGHT_ or SEALED_SECRETS_, as those that set flags do. */}}
enableServiceLinks: false
{{- if .Values.hostNetwork }}
hostNetwork: true
dnsPolicy: ClusterFirstWithHostNet
{{- end }}
{{- range $field, $value := pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
{{- if $value }}
{{- dict $field $value | toYaml | nindent 0 }}
{{- end }}
{{- end }}
{{- if and $serves (not .Values.topologySpreadConstraints) }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "sealwright.selector" . | nindent 8 }}
{{- end }}
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
containers:
  - name: sealwright
    {{- with .Values.image }}
    image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $root.Chart.AppVersion }}{{ end }}"
    imagePullPolicy: {{ .pullPolicy }}
    {{- end }}
    args:
      - {{ $command }}
      - --features={{ include "sealwright.features" . }}
      - --leader-elect=true
      - --leader-elect-lease={{ include "sealwright.name" . }}
      - --listen-addr=:{{ .Values.ports.http }}
      - --listen-metrics-addr=:{{ .Values.ports.metrics }}
      {{- $derived := dict "namespaces" .Values.namespaces "label-selector" .Values.labelSelector "key-namespace" .Values.sealed.keyNamespace "encryption-namespace" .Values.encrypted.namespace }}
      {{- $derived = merge $derived (dict "key-wrap" .Values.sealed.keyWrap "key-backup-recipient" (.Values.keyBackup).recipients) }}
      {{- range $name, $value := $derived }}
      {{- if $value }}
      - {{ print "--" $name "=" (include "sealwright.flagValue" $value) | quote }}
      {{- end }}
      {{- end }}
      {{- range $entry := $sops.keys }}
      {{- range .namespaces | default (list "*") }}
      - {{ print "--sops-keys=" $entry.key "=" . | quote }}
      {{- end }}
      {{- end }}
      {{- with $ageKey }}
      - {{ print "--protected-secrets=" . | quote }}
      {{- end }}
      {{- range $name, $value := .Values.flags }}
      {{- if not (kindIs "invalid" $value) }}
      - {{ print "--" $name "=" (include "sealwright.flagValue" $value) | quote }}
      {{- end }}
      {{- end }}
    env:
      - name: POD_NAMESPACE
        valueFrom:
          fieldRef:
            fieldPath: metadata.namespace
      {{- $mounts := .Values.extraVolumeMounts | default list }}
      {{- $volumes := .Values.extraVolumes | default list }}
      {{- with $ageKey }}
      {{- /* Optional, so that a missing key stops no other feature. The operator reads the file once it appears. */}}
      {{- $volumes = append $volumes (dict "name" "sops-age" "secret" (dict "secretName" . "optional" true)) }}
      {{- $mounts = append $mounts (dict "name" "sops-age" "mountPath" "/etc/sealwright/sops" "readOnly" true) }}
      - name: SOPS_AGE_KEY_FILE
        value: {{ print "/etc/sealwright/sops/" ($sops.ageKeySecret.key | default "keys.txt") | quote }}
      {{- end }}
      {{- with .Values.extraEnv }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    {{- with .Values.extraEnvFrom }}
    envFrom: {{- toYaml . | nindent 6 }}
    {{- end }}
    {{- if $serves }}
    ports:
      - name: http
        containerPort: {{ .Values.ports.http }}
      - name: metrics
        containerPort: {{ .Values.ports.metrics }}
    livenessProbe:
      httpGet: { path: /healthz, port: http }
      periodSeconds: 10
      timeoutSeconds: 5
      failureThreshold: 6
    readinessProbe:
      httpGet: { path: /readyz, port: http }
      periodSeconds: 5
      timeoutSeconds: 5
    {{- end }}
    resources: {{- toYaml .Values.resources | nindent 6 }}
    securityContext: {{- toYaml .Values.securityContext | nindent 6 }}
    {{- with $mounts }}
    volumeMounts: {{- toYaml . | nindent 6 }}
    {{- end }}
{{- with $volumes }}
volumes: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
