# Made by `npm run generate`. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "sealwright"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: sealwright
      app.kubernetes.io/instance: "sealwright"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "sealwright"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sealwright.kube-system
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
  # The Secrets that these name are key material, which is guarded whichever features run.
  - apiGroups: [k8s.amaiz.com]
    resources: [secretencryptionconfigs]
    verbs: [list, watch]
  - apiGroups: [bitnami.com]
    resources: [sealedsecrets]
    verbs: [get, list, watch]
  - apiGroups: [bitnami.com]
    resources: [sealedsecrets/status]
    verbs: [patch]
  - apiGroups: [bitnami.com]
    resources: [sealedsecrets/finalizers]
    verbs: [update]
  - apiGroups: [k8s.amaiz.com]
    resources: [encryptedsecrets]
    verbs: [get, list, watch]
  - apiGroups: [k8s.amaiz.com]
    resources: [encryptedsecrets/status]
    verbs: [patch]
  - apiGroups: [k8s.amaiz.com]
    resources: [encryptedsecrets/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, pushsecrets, secretstores]
    verbs: [get, list, watch]
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets/status, pushsecrets/status, secretstores/status]
    verbs: [patch]
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets/finalizers, pushsecrets/finalizers, secretstores/finalizers]
    verbs: [update]
  # For finalizers.
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, pushsecrets, secretstores]
    verbs: [patch]
  - apiGroups: [generators.external-secrets.io]
    resources: [passwords, uuids, sshkeys, vaultdynamicsecrets, ecrauthorizationtokens, stssessiontokens, gcraccesstokens, acraccesstokens, githubaccesstokens, quayaccesstokens, cloudsmithaccesstokens, webhooks, mfas, fakes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - sealedsecrets.bitnami.com
      - encryptedsecrets.k8s.amaiz.com
      - secretencryptionconfigs.k8s.amaiz.com
      - externalsecrets.external-secrets.io
      - secretstores.external-secrets.io
      - clustersecretstores.external-secrets.io
      - clusterexternalsecrets.external-secrets.io
      - pushsecrets.external-secrets.io
      - clusterpushsecrets.external-secrets.io
      - clustergenerators.generators.external-secrets.io
      - passwords.generators.external-secrets.io
      - uuids.generators.external-secrets.io
      - sshkeys.generators.external-secrets.io
      - vaultdynamicsecrets.generators.external-secrets.io
      - ecrauthorizationtokens.generators.external-secrets.io
      - stssessiontokens.generators.external-secrets.io
      - gcraccesstokens.generators.external-secrets.io
      - acraccesstokens.generators.external-secrets.io
      - githubaccesstokens.generators.external-secrets.io
      - quayaccesstokens.generators.external-secrets.io
      - cloudsmithaccesstokens.generators.external-secrets.io
      - webhooks.generators.external-secrets.io
      - mfas.generators.external-secrets.io
      - fakes.generators.external-secrets.io
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [external-secrets.io]
    resources: [clustersecretstores]
    verbs: [get, list, watch]
  - apiGroups: [generators.external-secrets.io]
    resources: [clustergenerators]
    verbs: [get, list, watch]
  - apiGroups: [external-secrets.io]
    resources: [clustersecretstores, clusterexternalsecrets, clusterpushsecrets]
    verbs: [get, list, watch]
  - apiGroups: [external-secrets.io]
    resources: [clustersecretstores/status, clusterexternalsecrets/status, clusterpushsecrets/status]
    verbs: [patch]
  - apiGroups: [external-secrets.io]
    resources: [clustersecretstores/finalizers, clusterexternalsecrets/finalizers, clusterpushsecrets/finalizers]
    verbs: [update]
  - apiGroups: [external-secrets.io]
    resources: [clustersecretstores, clusterexternalsecrets, clusterpushsecrets]
    verbs: [patch]
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, pushsecrets]
    verbs: [create, update, delete]
  # To release the finalizers that External Secrets Operator leaves on Namespaces.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sealwright.kube-system.edit
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, pushsecrets, secretstores]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [generators.external-secrets.io]
    resources: [passwords, uuids, sshkeys, vaultdynamicsecrets, ecrauthorizationtokens, stssessiontokens, gcraccesstokens, acraccesstokens, githubaccesstokens, quayaccesstokens, cloudsmithaccesstokens, webhooks, mfas, fakes]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sealwright.kube-system.view
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [external-secrets.io]
    resources: [externalsecrets, pushsecrets, secretstores]
    verbs: [get, list, watch]
  - apiGroups: [generators.external-secrets.io]
    resources: [passwords, uuids, sshkeys, vaultdynamicsecrets, ecrauthorizationtokens, stssessiontokens, gcraccesstokens, acraccesstokens, githubaccesstokens, quayaccesstokens, cloudsmithaccesstokens, webhooks, mfas, fakes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sealwright.kube-system
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sealwright.kube-system
subjects:
  - kind: ServiceAccount
    name: sealwright
    namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sealwright.kube-system
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["sealwright"]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [sealwright-certificate]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create, patch]
  - apiGroups: [k8s.amaiz.com]
    resources: [secretencryptionconfigs]
    verbs: [get, list, watch]
  - apiGroups: [k8s.amaiz.com]
    resources: [secretencryptionconfigs/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sealwright.kube-system.clients
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [sealwright-certificate]
    verbs: [get]
  - apiGroups: [""]
    resources: [services]
    resourceNames: ["sealed-secrets-controller"]
    verbs: [get]
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["sealed-secrets-controller", "http:sealed-secrets-controller:", "http:sealed-secrets-controller:http"]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sealwright.kube-system
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sealwright.kube-system
subjects:
  - kind: ServiceAccount
    name: sealwright
    namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sealwright.kube-system.clients
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sealwright.kube-system.clients
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
apiVersion: v1
kind: Service
metadata:
  name: "sealwright-metrics"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/component: metrics
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/instance: "sealwright"
  ports:
    - name: metrics
      port: 8081
      targetPort: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: "sealed-secrets-controller"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/instance: "sealwright"
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "sealwright"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: sealwright
    app.kubernetes.io/name: sealwright
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: sealwright
      app.kubernetes.io/instance: "sealwright"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: sealwright
        app.kubernetes.io/name: sealwright
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: "sealwright"
      automountServiceAccountToken: true
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sealwright
              app.kubernetes.io/instance: "sealwright"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: sealwright
          image: "sealwright:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --features=sealed,encrypted,mirror,external
            - --leader-elect=true
            - --leader-elect-lease=sealwright
            - --listen-addr=:8080
            - --listen-metrics-addr=:8081
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 8081
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
