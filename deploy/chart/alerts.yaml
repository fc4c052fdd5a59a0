# The chart fills in INSTALL, which selects one release's series, MAX_KEY_AGE_DAYS, and for series about a Secret
# JOB and SECRET_NAMESPACE, the label that holds the Secret's namespace.
rules:
  - alert: SealwrightCrdBeingDeleted
    expr: max(sealwright_crds_being_deleted{INSTALL}) > 0
    labels: { severity: critical }
    annotations:
      summary: A CRD is being deleted, and Kubernetes will delete every Secret that its objects own.
      description: Remove those Secrets' owner references now. The operator's log names the CRD.
  - alert: SealwrightHasNoLeader
    expr: absent(sealwright_leader{INSTALL} == 1)
    for: 5m
    labels: { severity: critical }
    annotations:
      summary: No replica of Sealwright is writing.
      description: Secrets keep their data, but nothing is created, refreshed or repaired. Check the Pods and their logs.
  - alert: SealwrightWatchFailing
    expr: max by (resource) (max_over_time(sealwright_watches_failing{INSTALL}[2m])) > 0
    for: 10m
    labels: { severity: warning }
    annotations:
      summary: Sealwright cannot watch {{ $labels.resource }}.
      description: A right is missing, or the API server does not answer. The operator's log says which.
  - alert: SealwrightObjectsFailing
    expr: sum by (kind) (sealwright_objects{INSTALL,state="failed"}) > 0
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: "{{ $value }} objects of kind {{ $labels.kind }} are failing or paused."
      description: Their Secrets keep the last good data. `sealwright status -A -o wide` gives each cause and its cure, and for a workload its Events do.
  - alert: SealwrightQueueSlow
    expr: histogram_quantile(0.9, sum by (kind, le) (rate(sealwright_queue_wait_seconds_bucket{INSTALL}[10m]))) > 30
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: Objects of kind {{ $labels.kind }} wait over 30 s for a turn.
      description: Look for a slow store, a slow API server or a starved Pod.
  - alert: SealwrightStoreErrors
    expr: >-
      sum by (provider) (rate(sealwright_store_request_duration_seconds_count{INSTALL,result="error"}[10m]))
      / sum by (provider) (rate(sealwright_store_request_duration_seconds_count{INSTALL}[10m])) > 0.25
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: Over a quarter of the requests to {{ $labels.provider }} stores fail.
      description: "`kubectl get secretstores,clustersecretstores -A -o wide` shows which."
  - alert: SealwrightRestartsHeld
    expr: sum by (state) (sealwright_restarts{INSTALL,state=~"stalled|held"}) > 0
    for: 5m
    labels: { severity: warning }
    annotations:
      summary: "The restarts of {{ $value }} workloads are {{ $labels.state }}."
      description: A new value may be bad. Look for Events with the reasons RestartStalled and RestartHeld.
  - alert: SealwrightSealingKeyOld
    expr: max(sealwright_sealing_key_age_seconds{INSTALL}) > MAX_KEY_AGE_DAYS * 86400
    for: 1h
    labels: { severity: warning }
    annotations:
      summary: The sealing key has not been renewed for MAX_KEY_AGE_DAYS days.
      description: The operator's log says why it makes none. `sealwright keys renew` makes one now.
  - alert: SealwrightKeyWrapFailing
    expr: max by (cause) (sealwright_key_wrap_failing{INSTALL}) > 0
    for: 5m
    labels: { severity: critical }
    annotations:
      summary: Sealwright cannot use the KMS that wraps its sealing keys.
      description: "Secrets keep their data, and no key is made. The cause: {{ $labels.cause }}"
  - alert: SealwrightKeyNotBackedUp
    expr: max(sealwright_sealing_keys_without_backup{INSTALL}) > 0
    for: 1h
    labels: { severity: warning }
    annotations:
      summary: "{{ $value }} sealing keys have no backup."
      description: What they seal is lost with the cluster. Run `sealwright keys backup`, or set keyBackup.recipients.
  - alert: SealwrightCertificateExpiring
    expr: max(sealwright_sealing_key_expiry_timestamp_seconds{INSTALL} > 0) - time() < 14 * 86400
    for: 1h
    labels: { severity: warning }
    annotations:
      summary: The sealing certificate expires within 14 days.
      description: Nothing can be sealed with an expired one. `sealwright keys renew` makes a new key.
  - alert: SealwrightSecretExpiring
    expr: >-
      max by (secret_namespace, name) (label_replace(
      sealwright_secret_expiry_timestamp_seconds{JOB} - time()
      < clamp_max(sealwright_secret_lifetime_seconds{JOB} / 5, 14 * 86400),
      "secret_namespace", "$1", "SECRET_NAMESPACE", "(.*)"))
    for: 1m
    labels: { severity: warning }
    annotations:
      summary: A certificate, lease or token in Secret {{ $labels.secret_namespace }}/{{ $labels.name }} is about to end, or has.
      description: Replace it. `sealwright explain {{ $labels.secret_namespace }}/{{ $labels.name }}` shows where it comes from, and what is stuck.
  - alert: SealwrightRevocationFailing
    expr: sum(sealwright_objects{INSTALL,kind="Leases",state="failed"}) > 0
    for: 10m
    labels: { severity: warning }
    annotations:
      summary: The credentials of {{ $value }} ExternalSecrets cannot be revoked or renewed.
      description: Look for Events with the reasons RevocationFailed and RenewalFailed.
  - alert: SealwrightValueRemade
    expr: >-
      sum(increase(sealwright_values_remade_total{INSTALL}[1h])) > 0
      or sum(sealwright_values_remade_total{INSTALL} unless sealwright_values_remade_total{INSTALL} offset 1h) > 0
    labels: { severity: critical }
    annotations:
      summary: A value vanished from its store and was made again, so a live password has changed.
      description: Events with the reason Recreating name it. To report a loss and change nothing, set --on-loss=report.
  - alert: SealwrightReplacedControllerRunning
    expr: time() - max by (tool) (sealwright_replaced_controller_last_write_timestamp_seconds{INSTALL}) < 3600
    labels: { severity: warning }
    annotations:
      summary: In the last hour, {{ $labels.tool }} wrote to objects that Sealwright serves.
      description: Stop it. Do not uninstall it before reading `sealwright migrate`, since that can delete Secrets.
