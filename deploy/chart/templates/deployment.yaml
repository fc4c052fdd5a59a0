{{- define "sealwright.flagValue" -}}
{{- if kindIs "slice" . }}{{ join "," . }}
{{- else if kindIs "map" . }}{{ $pairs := list }}{{ range $name, $value := . }}{{ $pairs = append $pairs (print $name "=" $value) }}{{ end }}{{ join "," $pairs }}
{{- else if kindIs "float64" . }}{{ toJson . }}
{{- else }}{{ . }}
{{- end -}}
{{- end -}}

{{- /* Roles, ports and probes follow from these, so each has a value of its own. */}}
{{- $values := dict "features" "sealed.enabled and its like" "namespaces" "namespaces" "all-namespaces" "namespaces" "additional-namespaces" "namespaces" "label-selector" "labelSelector" "key-namespace" "sealed.keyNamespace" "encryption-namespace" "encrypted.namespace" "leader-elect-lease" "fullnameOverride" "listen-addr" "ports.http" "listen-metrics-addr" "ports.metrics" }}
{{- range $flag, $value := $values }}
{{- if hasKey $.Values.flags $flag }}{{ fail (printf "flags.%s cannot be set. Use %s" $flag $value) }}{{ end }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (has (get .Values.flags "leader-elect" | toString | lower) (list "false" "f" "0")) }}
{{- fail "flags.leader-elect is false, so replicas must be 1: otherwise each would write" }}
{{- end -}}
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
    spec:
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
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "sealwright.selector" . | nindent 14 }}
      {{- end }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: sealwright
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - run
            - --features={{ include "sealwright.features" . }}
            - --leader-elect=true
            - --leader-elect-lease={{ include "sealwright.name" . }}
            - --listen-addr=:{{ .Values.ports.http }}
            - --listen-metrics-addr=:{{ .Values.ports.metrics }}
            {{- $derived := dict "namespaces" .Values.namespaces "label-selector" .Values.labelSelector "key-namespace" .Values.sealed.keyNamespace "encryption-namespace" .Values.encrypted.namespace }}
            {{- range $name, $value := $derived }}
            {{- if $value }}
            - {{ print "--" $name "=" (include "sealwright.flagValue" $value) | quote }}
            {{- end }}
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
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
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
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with .Values.extraVolumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
