# docs/install.md explains these, and docs/operations.md lists the operator's flags.

# The start of each object's name. By default the release's, with "-sealwright" added unless it has that word.
fullnameOverride: ""

image:
  repository: sealwright
  # By default, the chart's appVersion.
  tag: ""
  # sha256:…, which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# A feature that is switched off gets no rights and no CRDs.
sealed:
  enabled: true
  # Where the sealing keys live. By default, the release's namespace.
  keyNamespace: ""
  # The Service that kubeseal calls. It is left out while another install has one of this name.
  service:
    create: true
    name: sealed-secrets-controller
    port: 8080
  # Who may fetch the certificate, and call verify and rotate, through the API server.
  clients:
    - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }
encrypted:
  enabled: true
  # Where SecretEncryptionConfigs and their key stores live. By default, the release's namespace.
  namespace: ""
mirror:
  enabled: true
external:
  enabled: true
  # Lets stores log in with a serviceAccountRef. It is the right to ask for any served ServiceAccount's token.
  serviceAccountTokens: true
  # Adds the namespaced kinds to Kubernetes' view, edit and admin roles, as External Secrets Operator's chart does.
  # A list names only some of those roles, as in [admin].
  aggregateRoles: true
# Restarts the workloads that use a changed Secret or ConfigMap, as Reloader does.
restart:
  enabled: false
  # Leaves out the admission policy that lets the operator change only its own annotations on a workload. That policy
  # needs Kubernetes 1.30. Without it, the operator's account could run any image as any ServiceAccount.
  unconfined: false

# Serve only these namespaces, with a Role in each and no cluster-wide right on Secrets. Empty for all.
namespaces: []
# Serve only the objects with these labels, as in "shard=a".
labelSelector: ""
# Any other flag of `sealwright run`, without its dashes: {log-format: json, store-allowed-servers: [a, b]}.
flags: {}

crds:
  # Installs and upgrades each CRD that is absent or belongs to this release. A tool that only templates, such as
  # Argo CD, cannot see whose a CRD is: set false there while another release has them.
  install: true
typePolicy:
  # Refuses a change of a Secret's type at `kubectl apply` under sealwright.dev/recreate: never. Needs Kubernetes 1.30.
  enabled: false
specPolicy:
  # Refuses a faulty ExternalSecret, PushSecret or store at `kubectl apply`. Needs Kubernetes 1.30.
  enabled: false

diff:
  # Adds a Job that runs `sealwright diff` with the operator's image, flags, environment, volumes and ServiceAccount.
  enabled: false
  # Installs that Job with its account and the right to read, and no operator, CRD or Service: for before a switch.
  only: false

rbac:
  create: true
  # With `namespaces`: still read Namespaces, our CRDs, ClusterSecretStores and ClusterGenerators.
  # False leaves no ClusterRole at all.
  clusterRead: true
serviceAccount:
  create: true
  # By default, the name of the other objects. Required if create is false.
  name: ""
  annotations: {}

replicas: 2
podDisruptionBudget:
  # It has no effect with one replica, where it would only block a node's drain.
  enabled: true
  maxUnavailable: 1
ports:
  http: 8080
  metrics: 8081
resources:
  requests: { cpu: 50m, memory: 128Mi }
  limits: { memory: 1Gi }

extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []
commonLabels: {}
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# By default, replicas prefer different nodes.
topologySpreadConstraints: []
hostNetwork: false
# The user is the image's, or the one that OpenShift assigns.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

networkPolicy:
  enabled: false
  # Peers that may reach each port. Empty for any. kubeseal's calls come from the API server's address.
  httpFrom: []
  metricsFrom: []
  # Egress rules. Empty leaves egress open; otherwise include DNS, the API server and your stores.
  egress: []

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
    # Keeps an object's own `namespace` label. False renames it to `exported_namespace`.
    honorLabels: true
    # With flags.metrics-secure. Empty does not verify the certificate, which is self-signed by default.
    tlsConfig: {}
    # With flags.metrics-auth. Empty sends the token of Prometheus' own ServiceAccount.
    authorization: {}
  alerts:
    enabled: false
    labels: {}
    # Alerts to leave out, by name.
    disabled: []
    # Alerts when the key that seals is older than this. 0 for never, as when you turn renewal off.
    maxKeyAgeDays: 45
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
    annotations: {}
