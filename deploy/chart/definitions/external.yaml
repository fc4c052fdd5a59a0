# Made by `npm run generate`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: externalsecrets.external-secrets.io
  annotations:
    sealwright.dev/schema: A Secret whose values come from a store or a generator.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: ExternalSecret
    listKind: ExternalSecretList
    plural: externalsecrets
    singular: externalsecret
    shortNames:
      - es
    categories:
      - external-secrets
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: StoreType
          jsonPath: .spec.secretStoreRef.kind
          type: string
        - name: Store
          jsonPath: .spec.secretStoreRef.name
          type: string
        - name: Refresh Interval
          jsonPath: .spec.refreshInterval
          type: string
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Last Sync
          jsonPath: .status.refreshTime
          type: date
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A Secret whose values come from a store or a generator.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                secretStoreRef:
                  type: object
                  properties:
                    name:
                      type: string
                    kind:
                      type: string
                      enum:
                        - SecretStore
                        - ClusterSecretStore
                refreshInterval:
                  default: 1h0m0s
                  description: How often to read the store again. Zero syncs once.
                  type: string
                refreshPolicy:
                  type: string
                  enum:
                    - CreatedOnce
                    - Periodic
                    - OnChange
                syncWindows:
                  description: When periodic refreshes may, or may not, happen.
                  type: object
                  required:
                    - kind
                    - windows
                  properties:
                    kind:
                      type: string
                      enum:
                        - allow
                        - deny
                    windows:
                      type: array
                      items:
                        type: object
                        required:
                          - schedule
                          - duration
                        properties:
                          schedule:
                            type: string
                            description: Cron, in UTC.
                          duration:
                            type: string
                target:
                  default:
                    creationPolicy: Owner
                    deletionPolicy: Retain
                  type: object
                  properties:
                    name:
                      description: The Secret's name. Without it, this object's.
                      type: string
                    creationPolicy:
                      default: Owner
                      type: string
                      enum:
                        - Owner
                        - Orphan
                        - Merge
                        - None
                        - CreateOrMerge
                    deletionPolicy:
                      default: Retain
                      description: What happens to the Secret when its values leave the store.
                      type: string
                      enum:
                        - Delete
                        - Merge
                        - Retain
                    immutable:
                      type: boolean
                    manifest:
                      description: A v1 ConfigMap in place of the Secret, if the operator allows that.
                      type: object
                      required:
                        - apiVersion
                        - kind
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                    template:
                      type: object
                      properties:
                        engineVersion:
                          default: v2
                          type: string
                          enum:
                            - v2
                        type:
                          type: string
                        metadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                            finalizers:
                              type: array
                              items:
                                type: string
                        mergePolicy:
                          default: Replace
                          description: Merge keeps the fetched keys as well.
                          type: string
                          enum:
                            - Replace
                            - Merge
                        data:
                          description: A Go template for each key, over the fetched values.
                          type: object
                          additionalProperties:
                            type: string
                        templateFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMap:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              secret:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              literal:
                                type: string
                              target:
                                default: Data
                                description: Data, Labels or Annotations.
                                type: string
                              valuesDecodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                data:
                  description: One value each. These win over dataFrom.
                  type: array
                  items:
                    type: object
                    required:
                      - secretKey
                      - remoteRef
                    properties:
                      secretKey:
                        type: string
                      remoteRef:
                        type: object
                        required:
                          - key
                        properties:
                          key:
                            type: string
                            description: The secret's name or path in the store.
                          property:
                            description: "A field of the secret: a literal name, or else a GJSON path."
                            type: string
                          version:
                            type: string
                          metadataPolicy:
                            description: Fetch reads the metadata in place of the value.
                            type: string
                            enum:
                              - None
                              - Fetch
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      sourceRef:
                        type: object
                        properties:
                          storeRef:
                            type: object
                            properties:
                              name:
                                type: string
                              kind:
                                type: string
                                enum:
                                  - SecretStore
                                  - ClusterSecretStore
                          generatorRef:
                            type: object
                            required:
                              - kind
                              - name
                            properties:
                              apiVersion:
                                default: generators.external-secrets.io/v1alpha1
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                dataFrom:
                  description: Several values each. Later entries win.
                  type: array
                  items:
                    type: object
                    properties:
                      extract:
                        description: Spreads one secret's fields into keys.
                        type: object
                        required:
                          - key
                        properties:
                          key:
                            type: string
                            description: The secret's name or path in the store.
                          property:
                            description: "A field of the secret: a literal name, or else a GJSON path."
                            type: string
                          version:
                            type: string
                          metadataPolicy:
                            description: Fetch reads the metadata in place of the value.
                            type: string
                            enum:
                              - None
                              - Fetch
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      find:
                        description: Gives one key for each secret that matches.
                        type: object
                        properties:
                          path:
                            type: string
                          name:
                            type: object
                            properties:
                              regexp:
                                type: string
                          tags:
                            type: object
                            additionalProperties:
                              type: string
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      rewrite:
                        type: array
                        items:
                          type: object
                          properties:
                            regexp:
                              type: object
                              required:
                                - source
                                - target
                              properties:
                                source:
                                  type: string
                                target:
                                  type: string
                            transform:
                              type: object
                              required:
                                - template
                              properties:
                                template:
                                  type: string
                                  description: A template that sees the key as .value.
                            merge:
                              type: object
                              properties:
                                conflictPolicy:
                                  default: Error
                                  type: string
                                  enum:
                                    - Ignore
                                    - Error
                                into:
                                  default: ""
                                  type: string
                                priority:
                                  type: array
                                  items:
                                    type: string
                                priorityPolicy:
                                  default: Strict
                                  type: string
                                  enum:
                                    - IgnoreNotFound
                                    - Strict
                                strategy:
                                  default: Extract
                                  type: string
                                  enum:
                                    - Extract
                                    - JSON
                      sourceRef:
                        type: object
                        properties:
                          storeRef:
                            type: object
                            properties:
                              name:
                                type: string
                              kind:
                                type: string
                                enum:
                                  - SecretStore
                                  - ClusterSecretStore
                          generatorRef:
                            type: object
                            required:
                              - kind
                              - name
                            properties:
                              apiVersion:
                                default: generators.external-secrets.io/v1alpha1
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                refreshTime:
                  type: string
                  format: date-time
                syncedResourceVersion:
                  type: string
                binding:
                  type: object
                  properties:
                    name:
                      type: string
              default:
                observedGeneration: -1
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: StoreType
          jsonPath: .spec.secretStoreRef.kind
          type: string
        - name: Store
          jsonPath: .spec.secretStoreRef.name
          type: string
        - name: Refresh Interval
          jsonPath: .spec.refreshInterval
          type: string
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Last Sync
          jsonPath: .status.refreshTime
          type: date
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A Secret whose values come from a store or a generator.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                secretStoreRef:
                  type: object
                  properties:
                    name:
                      type: string
                    kind:
                      type: string
                      enum:
                        - SecretStore
                        - ClusterSecretStore
                refreshInterval:
                  default: 1h0m0s
                  description: How often to read the store again. Zero syncs once.
                  type: string
                refreshPolicy:
                  type: string
                  enum:
                    - CreatedOnce
                    - Periodic
                    - OnChange
                syncWindows:
                  description: When periodic refreshes may, or may not, happen.
                  type: object
                  required:
                    - kind
                    - windows
                  properties:
                    kind:
                      type: string
                      enum:
                        - allow
                        - deny
                    windows:
                      type: array
                      items:
                        type: object
                        required:
                          - schedule
                          - duration
                        properties:
                          schedule:
                            type: string
                            description: Cron, in UTC.
                          duration:
                            type: string
                target:
                  default:
                    creationPolicy: Owner
                    deletionPolicy: Retain
                  type: object
                  properties:
                    name:
                      description: The Secret's name. Without it, this object's.
                      type: string
                    creationPolicy:
                      default: Owner
                      type: string
                      enum:
                        - Owner
                        - Orphan
                        - Merge
                        - None
                        - CreateOrMerge
                    deletionPolicy:
                      default: Retain
                      description: What happens to the Secret when its values leave the store.
                      type: string
                      enum:
                        - Delete
                        - Merge
                        - Retain
                    immutable:
                      type: boolean
                    manifest:
                      description: A v1 ConfigMap in place of the Secret, if the operator allows that.
                      type: object
                      required:
                        - apiVersion
                        - kind
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                    template:
                      type: object
                      properties:
                        engineVersion:
                          default: v2
                          type: string
                          enum:
                            - v2
                        type:
                          type: string
                        metadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                            finalizers:
                              type: array
                              items:
                                type: string
                        mergePolicy:
                          default: Replace
                          description: Merge keeps the fetched keys as well.
                          type: string
                          enum:
                            - Replace
                            - Merge
                        data:
                          description: A Go template for each key, over the fetched values.
                          type: object
                          additionalProperties:
                            type: string
                        templateFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMap:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              secret:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              literal:
                                type: string
                              target:
                                default: Data
                                description: Data, Labels or Annotations.
                                type: string
                              valuesDecodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                data:
                  description: One value each. These win over dataFrom.
                  type: array
                  items:
                    type: object
                    required:
                      - secretKey
                      - remoteRef
                    properties:
                      secretKey:
                        type: string
                      remoteRef:
                        type: object
                        required:
                          - key
                        properties:
                          key:
                            type: string
                            description: The secret's name or path in the store.
                          property:
                            description: "A field of the secret: a literal name, or else a GJSON path."
                            type: string
                          version:
                            type: string
                          metadataPolicy:
                            description: Fetch reads the metadata in place of the value.
                            type: string
                            enum:
                              - None
                              - Fetch
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      sourceRef:
                        type: object
                        properties:
                          storeRef:
                            type: object
                            properties:
                              name:
                                type: string
                              kind:
                                type: string
                                enum:
                                  - SecretStore
                                  - ClusterSecretStore
                          generatorRef:
                            type: object
                            required:
                              - kind
                              - name
                            properties:
                              apiVersion:
                                default: generators.external-secrets.io/v1alpha1
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                dataFrom:
                  description: Several values each. Later entries win.
                  type: array
                  items:
                    type: object
                    properties:
                      extract:
                        description: Spreads one secret's fields into keys.
                        type: object
                        required:
                          - key
                        properties:
                          key:
                            type: string
                            description: The secret's name or path in the store.
                          property:
                            description: "A field of the secret: a literal name, or else a GJSON path."
                            type: string
                          version:
                            type: string
                          metadataPolicy:
                            description: Fetch reads the metadata in place of the value.
                            type: string
                            enum:
                              - None
                              - Fetch
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      find:
                        description: Gives one key for each secret that matches.
                        type: object
                        properties:
                          path:
                            type: string
                          name:
                            type: object
                            properties:
                              regexp:
                                type: string
                          tags:
                            type: object
                            additionalProperties:
                              type: string
                          conversionStrategy:
                            description: How to spell what a key may not contain.
                            type: string
                            enum:
                              - Default
                              - Unicode
                          decodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                          nullBytePolicy:
                            type: string
                            enum:
                              - Ignore
                              - Fail
                      rewrite:
                        type: array
                        items:
                          type: object
                          properties:
                            regexp:
                              type: object
                              required:
                                - source
                                - target
                              properties:
                                source:
                                  type: string
                                target:
                                  type: string
                            transform:
                              type: object
                              required:
                                - template
                              properties:
                                template:
                                  type: string
                                  description: A template that sees the key as .value.
                            merge:
                              type: object
                              properties:
                                conflictPolicy:
                                  default: Error
                                  type: string
                                  enum:
                                    - Ignore
                                    - Error
                                into:
                                  default: ""
                                  type: string
                                priority:
                                  type: array
                                  items:
                                    type: string
                                priorityPolicy:
                                  default: Strict
                                  type: string
                                  enum:
                                    - IgnoreNotFound
                                    - Strict
                                strategy:
                                  default: Extract
                                  type: string
                                  enum:
                                    - Extract
                                    - JSON
                      sourceRef:
                        type: object
                        properties:
                          storeRef:
                            type: object
                            properties:
                              name:
                                type: string
                              kind:
                                type: string
                                enum:
                                  - SecretStore
                                  - ClusterSecretStore
                          generatorRef:
                            type: object
                            required:
                              - kind
                              - name
                            properties:
                              apiVersion:
                                default: generators.external-secrets.io/v1alpha1
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                refreshTime:
                  type: string
                  format: date-time
                syncedResourceVersion:
                  type: string
                binding:
                  type: object
                  properties:
                    name:
                      type: string
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretstores.external-secrets.io
  annotations:
    sealwright.dev/schema: A secret store, and how to log in to it.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: SecretStore
    listKind: SecretStoreList
    plural: secretstores
    singular: secretstore
    shortNames:
      - ss
    categories:
      - external-secrets
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Capabilities
          jsonPath: .status.capabilities
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A secret store, and how to log in to it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - provider
              properties:
                provider:
                  type: object
                  description: Exactly one.
                  properties:
                    aws:
                      type: object
                      required:
                        - service
                        - region
                      properties:
                        service:
                          type: string
                          enum:
                            - SecretsManager
                            - ParameterStore
                            - CertificateManager
                        region:
                          type: string
                        role:
                          description: A role to assume with the credentials.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        prefix:
                          description: Put before every key.
                          type: string
                        additionalRoles:
                          description: Roles to assume, in order, before `role`.
                          type: array
                          items:
                            type: string
                        externalID:
                          type: string
                        sessionTags:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                        sessionTagsPolicy:
                          default: None
                          type: string
                          enum:
                            - None
                            - Simple
                            - Custom
                        customSessionTags:
                          type: object
                          additionalProperties:
                            type: string
                        transitiveTagKeys:
                          type: array
                          items:
                            type: string
                        secretsManager:
                          type: object
                          properties:
                            forceDeleteWithoutRecovery:
                              type: boolean
                            recoveryWindowInDays:
                              type: integer
                    azurekv:
                      type: object
                      required:
                        - vaultUrl
                      properties:
                        vaultUrl:
                          type: string
                        authType:
                          default: ServicePrincipal
                          type: string
                          enum:
                            - ServicePrincipal
                            - ManagedIdentity
                            - WorkloadIdentity
                        tenantId:
                          type: string
                        environmentType:
                          default: PublicCloud
                          type: string
                          enum:
                            - PublicCloud
                            - USGovernmentCloud
                            - ChinaCloud
                            - GermanCloud
                            - AzureStackCloud
                        authSecretRef:
                          type: object
                          properties:
                            clientId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            tenantId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientSecret:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientCertificate:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        identityId:
                          description: The client ID of a managed identity, if the node has several.
                          type: string
                        useAzureSDK:
                          default: false
                          description: Leaves dates out of metadata, and sorts the members of a key.
                          type: boolean
                        customCloudConfig:
                          type: object
                          required:
                            - activeDirectoryEndpoint
                          properties:
                            activeDirectoryEndpoint:
                              type: string
                            keyVaultEndpoint:
                              description: Not used.
                              type: string
                            keyVaultDNSSuffix:
                              description: Not used.
                              type: string
                            resourceManagerEndpoint:
                              description: Not used.
                              type: string
                    bitwardensecretsmanager:
                      type: object
                      required:
                        - auth
                        - organizationID
                        - projectID
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - credentials
                              properties:
                                credentials:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        bitwardenServerSDKURL:
                          description: The URL of bitwarden-sdk-server.
                          type: string
                        apiURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        identityURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        organizationID:
                          type: string
                        projectID:
                          type: string
                          description: Where names are looked up, and secrets are pushed.
                        caBundle:
                          description: "The certificates to trust for bitwarden-sdk-server: PEM, or its base64."
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    doppler:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          properties:
                            secretRef:
                              type: object
                              required:
                                - dopplerToken
                              properties:
                                dopplerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            oidcConfig:
                              type: object
                              required:
                                - identity
                                - serviceAccountRef
                              properties:
                                identity:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                expirationSeconds:
                                  default: 600
                                  type: integer
                        project:
                          description: A service token implies it.
                          type: string
                        config:
                          description: A service token implies it.
                          type: string
                        nameTransformer:
                          description: How find spells the names.
                          type: string
                          enum:
                            - upper-camel
                            - camel
                            - lower-snake
                            - tf-var
                            - dotnet-env
                            - lower-kebab
                        format:
                          description: Makes find give one file, under the key DOPPLER_SECRETS_FILE.
                          type: string
                          enum:
                            - json
                            - dotnet-json
                            - env
                            - yaml
                            - docker
                    fake:
                      type: object
                      required:
                        - data
                      properties:
                        data:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                              version:
                                type: string
                        validationResult:
                          description: 0 is valid, 1 unknown and 2 an error.
                          type: integer
                    gcpsm:
                      type: object
                      properties:
                        projectID:
                          description: By default the cluster's project, unless the store logs in with a key.
                          type: string
                        location:
                          description: For regional secrets.
                          type: string
                        secretVersionSelectionPolicy:
                          default: LatestOrFail
                          description: With LatestOrFetch, the newest enabled version stands in for a latest one that is not.
                          type: string
                        auth:
                          description: Without it, the operator's own credentials are used, where that is allowed.
                          type: object
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            workloadIdentityFederation:
                              type: object
                              properties:
                                audience:
                                  description: The full name of the pool's provider.
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                awsSecurityCredentials:
                                  type: object
                                  required:
                                    - region
                                    - awsCredentialsSecretRef
                                  properties:
                                    region:
                                      type: string
                                    awsCredentialsSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                credConfig:
                                  description: An external_account file in a ConfigMap.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    key:
                                      type: string
                                externalTokenEndpoint:
                                  description: The URL that credConfig may take its token from.
                                  type: string
                                gcpServiceAccountEmail:
                                  description: A service account to impersonate.
                                  type: string
                    gitlab:
                      type: object
                      required:
                        - auth
                      properties:
                        url:
                          description: By default, https://gitlab.com.
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          required:
                            - SecretRef
                          properties:
                            SecretRef:
                              type: object
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        projectID:
                          type: string
                        groupIDs:
                          description: Read after the project, from the last to the first.
                          type: array
                          items:
                            type: string
                        inheritFromGroups:
                          description: Reads the project's own groups, in place of groupIDs.
                          type: boolean
                        environment:
                          description: The environment scope to read before the scope *.
                          type: string
                    infisical:
                      type: object
                      required:
                        - auth
                        - secretsScope
                      properties:
                        hostAPI:
                          default: https://app.infisical.com/api
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          properties:
                            universalAuthCredentials:
                              type: object
                              required:
                                - clientId
                                - clientSecret
                              properties:
                                clientId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwtAuthCredentials:
                              type: object
                              required:
                                - identityId
                                - jwt
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                jwt:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetesAuthCredentials:
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountTokenPath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            tokenAuthCredentials:
                              type: object
                              required:
                                - accessToken
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            awsAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            azureAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                resource:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIamAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - serviceAccountKeyFilePath
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountKeyFilePath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIdTokenAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldapAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - ldapUsername
                                - ldapPassword
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapUsername:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapPassword:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ociAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - fingerprint
                                - privateKey
                                - region
                                - tenancyId
                                - userId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKeyPassphrase:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                region:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                tenancyId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                userId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        secretsScope:
                          type: object
                          required:
                            - projectSlug
                            - environmentSlug
                          properties:
                            projectSlug:
                              type: string
                            environmentSlug:
                              type: string
                            secretsPath:
                              default: /
                              type: string
                            recursive:
                              default: false
                              description: Whether find also looks in the folders under secretsPath.
                              type: boolean
                            expandSecretReferences:
                              default: true
                              type: boolean
                            organizationSlug:
                              type: string
                    kubernetes:
                      type: object
                      properties:
                        remoteNamespace:
                          default: default
                          type: string
                        server:
                          type: object
                          properties:
                            url:
                              default: kubernetes.default
                              type: string
                            caBundle:
                              description: Base64 of the PEM certificates to trust, in place of the system's.
                              type: string
                            caProvider:
                              description: Where to read the certificates to trust, when caBundle is not set.
                              type: object
                              required:
                                - type
                                - name
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Secret
                                    - ConfigMap
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        auth:
                          type: object
                          properties:
                            cert:
                              type: object
                              required:
                                - clientCert
                                - clientKey
                              properties:
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            token:
                              type: object
                              required:
                                - bearerToken
                              properties:
                                bearerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            serviceAccount:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                        authRef:
                          description: A kubeconfig with its credentials inline, in place of server and auth.
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    onepassword:
                      type: object
                      required:
                        - auth
                        - connectHost
                        - vaults
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - connectTokenSecretRef
                              properties:
                                connectTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        connectHost:
                          type: string
                          description: The URL of the Connect server.
                        vaults:
                          type: object
                          description: A number for each vault's name or ID. The lowest is searched first.
                          additionalProperties:
                            type: integer
                    onepasswordSDK:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          required:
                            - serviceAccountSecretRef
                          properties:
                            serviceAccountSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        vault:
                          description: A vault's title or ID. Set this or environment.
                          type: string
                        environment:
                          description: The ID of a 1Password Environment, which is read-only.
                          type: string
                        integrationInfo:
                          description: How the operator names itself to 1Password.
                          type: object
                          properties:
                            name:
                              default: 1Password SDK
                              type: string
                            version:
                              default: v1.0.0
                              type: string
                        cache:
                          description: Keeps 1Password's answers between syncs, to save requests.
                          type: object
                          properties:
                            ttl:
                              default: 5m
                              type: string
                            maxSize:
                              default: 100
                              type: integer
                              minimum: 1
                    openBao:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    oracle:
                      type: object
                      required:
                        - region
                        - vault
                      properties:
                        region:
                          type: string
                          description: Its full name, such as eu-frankfurt-1.
                        vault:
                          type: string
                          description: The vault's OCID.
                        compartment:
                          description: The OCID of the secrets' compartment, for find and for pushes.
                          type: string
                        encryptionKey:
                          description: The OCID of the key for the secrets that a push makes.
                          type: string
                        principalType:
                          type: string
                          enum:
                            - ""
                            - UserPrincipal
                            - InstancePrincipal
                            - Workload
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        auth:
                          type: object
                          required:
                            - tenancy
                            - user
                            - secretRef
                          properties:
                            tenancy:
                              type: string
                            user:
                              type: string
                            secretRef:
                              type: object
                              required:
                                - privatekey
                                - fingerprint
                              properties:
                                privatekey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    vault:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        tls:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            keySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        readYourWrites:
                          type: boolean
                        forwardInconsistent:
                          type: boolean
                        checkAndSet:
                          description: KV v2 writes always use it.
                          type: object
                          properties:
                            required:
                              type: boolean
                    webhook:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: A Go template, as are the headers' values and the body.
                        method:
                          description: By default GET for a read, and POST for a push.
                          type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          type: string
                        timeout:
                          description: "Has no effect: the operator's --store-timeout applies."
                          type: string
                        result:
                          type: object
                          properties:
                            jsonPath:
                              description: Selects the value in a JSON reply.
                              type: string
                        secrets:
                          description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - secretRef
                            properties:
                              name:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  key:
                                    type: string
                                  namespace:
                                    description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                    type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          description: Not supported.
                          type: object
                          properties:
                            ntlm:
                              type: object
                              required:
                                - usernameSecret
                                - passwordSecret
                              properties:
                                usernameSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                passwordSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    yandexlockbox:
                      type: object
                      required:
                        - auth
                      properties:
                        apiEndpoint:
                          description: A host and port. By default, api.cloud.yandex.net:443.
                          type: string
                        auth:
                          type: object
                          description: With no key, the account of the operator's instance is used, where that is allowed.
                          properties:
                            authorizedKeySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        caProvider:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        fetching:
                          description: Whether a key is a secret's ID, as by default, or its name.
                          type: object
                          properties:
                            byID:
                              type: object
                            byName:
                              type: object
                              required:
                                - folderID
                              properties:
                                folderID:
                                  type: string
                  x-kubernetes-preserve-unknown-fields: true
                controller:
                  description: Only an operator with this --controller-class serves the store.
                  type: string
                refreshInterval:
                  description: "How often to validate the store: seconds, or a duration."
                  x-kubernetes-preserve-unknown-fields: true
                retrySettings:
                  type: object
                  description: Retries of one request within a sync. A failed sync is always tried again.
                  properties:
                    maxRetries:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    retryInterval:
                      type: string
                conditions:
                  description: The namespaces that may use a ClusterSecretStore. Any match permits, and no list permits all.
                  type: array
                  items:
                    type: object
                    properties:
                      namespaces:
                        type: array
                        items:
                          type: string
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  type: array
                                  items:
                                    type: string
                      namespaceRegexes:
                        type: array
                        items:
                          type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                capabilities:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Capabilities
          jsonPath: .status.capabilities
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A secret store, and how to log in to it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - provider
              properties:
                provider:
                  type: object
                  description: Exactly one.
                  properties:
                    aws:
                      type: object
                      required:
                        - service
                        - region
                      properties:
                        service:
                          type: string
                          enum:
                            - SecretsManager
                            - ParameterStore
                            - CertificateManager
                        region:
                          type: string
                        role:
                          description: A role to assume with the credentials.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        prefix:
                          description: Put before every key.
                          type: string
                        additionalRoles:
                          description: Roles to assume, in order, before `role`.
                          type: array
                          items:
                            type: string
                        externalID:
                          type: string
                        sessionTags:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                        sessionTagsPolicy:
                          default: None
                          type: string
                          enum:
                            - None
                            - Simple
                            - Custom
                        customSessionTags:
                          type: object
                          additionalProperties:
                            type: string
                        transitiveTagKeys:
                          type: array
                          items:
                            type: string
                        secretsManager:
                          type: object
                          properties:
                            forceDeleteWithoutRecovery:
                              type: boolean
                            recoveryWindowInDays:
                              type: integer
                    azurekv:
                      type: object
                      required:
                        - vaultUrl
                      properties:
                        vaultUrl:
                          type: string
                        authType:
                          default: ServicePrincipal
                          type: string
                          enum:
                            - ServicePrincipal
                            - ManagedIdentity
                            - WorkloadIdentity
                        tenantId:
                          type: string
                        environmentType:
                          default: PublicCloud
                          type: string
                          enum:
                            - PublicCloud
                            - USGovernmentCloud
                            - ChinaCloud
                            - GermanCloud
                            - AzureStackCloud
                        authSecretRef:
                          type: object
                          properties:
                            clientId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            tenantId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientSecret:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientCertificate:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        identityId:
                          description: The client ID of a managed identity, if the node has several.
                          type: string
                        useAzureSDK:
                          default: false
                          description: Leaves dates out of metadata, and sorts the members of a key.
                          type: boolean
                        customCloudConfig:
                          type: object
                          required:
                            - activeDirectoryEndpoint
                          properties:
                            activeDirectoryEndpoint:
                              type: string
                            keyVaultEndpoint:
                              description: Not used.
                              type: string
                            keyVaultDNSSuffix:
                              description: Not used.
                              type: string
                            resourceManagerEndpoint:
                              description: Not used.
                              type: string
                    bitwardensecretsmanager:
                      type: object
                      required:
                        - auth
                        - organizationID
                        - projectID
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - credentials
                              properties:
                                credentials:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        bitwardenServerSDKURL:
                          description: The URL of bitwarden-sdk-server.
                          type: string
                        apiURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        identityURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        organizationID:
                          type: string
                        projectID:
                          type: string
                          description: Where names are looked up, and secrets are pushed.
                        caBundle:
                          description: "The certificates to trust for bitwarden-sdk-server: PEM, or its base64."
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    doppler:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          properties:
                            secretRef:
                              type: object
                              required:
                                - dopplerToken
                              properties:
                                dopplerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            oidcConfig:
                              type: object
                              required:
                                - identity
                                - serviceAccountRef
                              properties:
                                identity:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                expirationSeconds:
                                  default: 600
                                  type: integer
                        project:
                          description: A service token implies it.
                          type: string
                        config:
                          description: A service token implies it.
                          type: string
                        nameTransformer:
                          description: How find spells the names.
                          type: string
                          enum:
                            - upper-camel
                            - camel
                            - lower-snake
                            - tf-var
                            - dotnet-env
                            - lower-kebab
                        format:
                          description: Makes find give one file, under the key DOPPLER_SECRETS_FILE.
                          type: string
                          enum:
                            - json
                            - dotnet-json
                            - env
                            - yaml
                            - docker
                    fake:
                      type: object
                      required:
                        - data
                      properties:
                        data:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                              version:
                                type: string
                        validationResult:
                          description: 0 is valid, 1 unknown and 2 an error.
                          type: integer
                    gcpsm:
                      type: object
                      properties:
                        projectID:
                          description: By default the cluster's project, unless the store logs in with a key.
                          type: string
                        location:
                          description: For regional secrets.
                          type: string
                        secretVersionSelectionPolicy:
                          default: LatestOrFail
                          description: With LatestOrFetch, the newest enabled version stands in for a latest one that is not.
                          type: string
                        auth:
                          description: Without it, the operator's own credentials are used, where that is allowed.
                          type: object
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            workloadIdentityFederation:
                              type: object
                              properties:
                                audience:
                                  description: The full name of the pool's provider.
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                awsSecurityCredentials:
                                  type: object
                                  required:
                                    - region
                                    - awsCredentialsSecretRef
                                  properties:
                                    region:
                                      type: string
                                    awsCredentialsSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                credConfig:
                                  description: An external_account file in a ConfigMap.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    key:
                                      type: string
                                externalTokenEndpoint:
                                  description: The URL that credConfig may take its token from.
                                  type: string
                                gcpServiceAccountEmail:
                                  description: A service account to impersonate.
                                  type: string
                    gitlab:
                      type: object
                      required:
                        - auth
                      properties:
                        url:
                          description: By default, https://gitlab.com.
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          required:
                            - SecretRef
                          properties:
                            SecretRef:
                              type: object
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        projectID:
                          type: string
                        groupIDs:
                          description: Read after the project, from the last to the first.
                          type: array
                          items:
                            type: string
                        inheritFromGroups:
                          description: Reads the project's own groups, in place of groupIDs.
                          type: boolean
                        environment:
                          description: The environment scope to read before the scope *.
                          type: string
                    infisical:
                      type: object
                      required:
                        - auth
                        - secretsScope
                      properties:
                        hostAPI:
                          default: https://app.infisical.com/api
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          properties:
                            universalAuthCredentials:
                              type: object
                              required:
                                - clientId
                                - clientSecret
                              properties:
                                clientId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwtAuthCredentials:
                              type: object
                              required:
                                - identityId
                                - jwt
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                jwt:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetesAuthCredentials:
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountTokenPath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            tokenAuthCredentials:
                              type: object
                              required:
                                - accessToken
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            awsAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            azureAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                resource:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIamAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - serviceAccountKeyFilePath
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountKeyFilePath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIdTokenAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldapAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - ldapUsername
                                - ldapPassword
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapUsername:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapPassword:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ociAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - fingerprint
                                - privateKey
                                - region
                                - tenancyId
                                - userId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKeyPassphrase:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                region:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                tenancyId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                userId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        secretsScope:
                          type: object
                          required:
                            - projectSlug
                            - environmentSlug
                          properties:
                            projectSlug:
                              type: string
                            environmentSlug:
                              type: string
                            secretsPath:
                              default: /
                              type: string
                            recursive:
                              default: false
                              description: Whether find also looks in the folders under secretsPath.
                              type: boolean
                            expandSecretReferences:
                              default: true
                              type: boolean
                            organizationSlug:
                              type: string
                    kubernetes:
                      type: object
                      properties:
                        remoteNamespace:
                          default: default
                          type: string
                        server:
                          type: object
                          properties:
                            url:
                              default: kubernetes.default
                              type: string
                            caBundle:
                              description: Base64 of the PEM certificates to trust, in place of the system's.
                              type: string
                            caProvider:
                              description: Where to read the certificates to trust, when caBundle is not set.
                              type: object
                              required:
                                - type
                                - name
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Secret
                                    - ConfigMap
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        auth:
                          type: object
                          properties:
                            cert:
                              type: object
                              required:
                                - clientCert
                                - clientKey
                              properties:
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            token:
                              type: object
                              required:
                                - bearerToken
                              properties:
                                bearerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            serviceAccount:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                        authRef:
                          description: A kubeconfig with its credentials inline, in place of server and auth.
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    onepassword:
                      type: object
                      required:
                        - auth
                        - connectHost
                        - vaults
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - connectTokenSecretRef
                              properties:
                                connectTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        connectHost:
                          type: string
                          description: The URL of the Connect server.
                        vaults:
                          type: object
                          description: A number for each vault's name or ID. The lowest is searched first.
                          additionalProperties:
                            type: integer
                    onepasswordSDK:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          required:
                            - serviceAccountSecretRef
                          properties:
                            serviceAccountSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        vault:
                          description: A vault's title or ID. Set this or environment.
                          type: string
                        environment:
                          description: The ID of a 1Password Environment, which is read-only.
                          type: string
                        integrationInfo:
                          description: How the operator names itself to 1Password.
                          type: object
                          properties:
                            name:
                              default: 1Password SDK
                              type: string
                            version:
                              default: v1.0.0
                              type: string
                        cache:
                          description: Keeps 1Password's answers between syncs, to save requests.
                          type: object
                          properties:
                            ttl:
                              default: 5m
                              type: string
                            maxSize:
                              default: 100
                              type: integer
                              minimum: 1
                    openBao:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    oracle:
                      type: object
                      required:
                        - region
                        - vault
                      properties:
                        region:
                          type: string
                          description: Its full name, such as eu-frankfurt-1.
                        vault:
                          type: string
                          description: The vault's OCID.
                        compartment:
                          description: The OCID of the secrets' compartment, for find and for pushes.
                          type: string
                        encryptionKey:
                          description: The OCID of the key for the secrets that a push makes.
                          type: string
                        principalType:
                          type: string
                          enum:
                            - ""
                            - UserPrincipal
                            - InstancePrincipal
                            - Workload
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        auth:
                          type: object
                          required:
                            - tenancy
                            - user
                            - secretRef
                          properties:
                            tenancy:
                              type: string
                            user:
                              type: string
                            secretRef:
                              type: object
                              required:
                                - privatekey
                                - fingerprint
                              properties:
                                privatekey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    vault:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        tls:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            keySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        readYourWrites:
                          type: boolean
                        forwardInconsistent:
                          type: boolean
                        checkAndSet:
                          description: KV v2 writes always use it.
                          type: object
                          properties:
                            required:
                              type: boolean
                    webhook:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: A Go template, as are the headers' values and the body.
                        method:
                          description: By default GET for a read, and POST for a push.
                          type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          type: string
                        timeout:
                          description: "Has no effect: the operator's --store-timeout applies."
                          type: string
                        result:
                          type: object
                          properties:
                            jsonPath:
                              description: Selects the value in a JSON reply.
                              type: string
                        secrets:
                          description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - secretRef
                            properties:
                              name:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  key:
                                    type: string
                                  namespace:
                                    description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                    type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          description: Not supported.
                          type: object
                          properties:
                            ntlm:
                              type: object
                              required:
                                - usernameSecret
                                - passwordSecret
                              properties:
                                usernameSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                passwordSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    yandexlockbox:
                      type: object
                      required:
                        - auth
                      properties:
                        apiEndpoint:
                          description: A host and port. By default, api.cloud.yandex.net:443.
                          type: string
                        auth:
                          type: object
                          description: With no key, the account of the operator's instance is used, where that is allowed.
                          properties:
                            authorizedKeySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        caProvider:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        fetching:
                          description: Whether a key is a secret's ID, as by default, or its name.
                          type: object
                          properties:
                            byID:
                              type: object
                            byName:
                              type: object
                              required:
                                - folderID
                              properties:
                                folderID:
                                  type: string
                  x-kubernetes-preserve-unknown-fields: true
                controller:
                  description: Only an operator with this --controller-class serves the store.
                  type: string
                refreshInterval:
                  description: "How often to validate the store: seconds, or a duration."
                  x-kubernetes-preserve-unknown-fields: true
                retrySettings:
                  type: object
                  description: Retries of one request within a sync. A failed sync is always tried again.
                  properties:
                    maxRetries:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    retryInterval:
                      type: string
                conditions:
                  description: The namespaces that may use a ClusterSecretStore. Any match permits, and no list permits all.
                  type: array
                  items:
                    type: object
                    properties:
                      namespaces:
                        type: array
                        items:
                          type: string
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  type: array
                                  items:
                                    type: string
                      namespaceRegexes:
                        type: array
                        items:
                          type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                capabilities:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustersecretstores.external-secrets.io
  annotations:
    sealwright.dev/schema: A secret store, and how to log in to it.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: ClusterSecretStore
    listKind: ClusterSecretStoreList
    plural: clustersecretstores
    singular: clustersecretstore
    shortNames:
      - css
    categories:
      - external-secrets
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Capabilities
          jsonPath: .status.capabilities
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A secret store, and how to log in to it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - provider
              properties:
                provider:
                  type: object
                  description: Exactly one.
                  properties:
                    aws:
                      type: object
                      required:
                        - service
                        - region
                      properties:
                        service:
                          type: string
                          enum:
                            - SecretsManager
                            - ParameterStore
                            - CertificateManager
                        region:
                          type: string
                        role:
                          description: A role to assume with the credentials.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        prefix:
                          description: Put before every key.
                          type: string
                        additionalRoles:
                          description: Roles to assume, in order, before `role`.
                          type: array
                          items:
                            type: string
                        externalID:
                          type: string
                        sessionTags:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                        sessionTagsPolicy:
                          default: None
                          type: string
                          enum:
                            - None
                            - Simple
                            - Custom
                        customSessionTags:
                          type: object
                          additionalProperties:
                            type: string
                        transitiveTagKeys:
                          type: array
                          items:
                            type: string
                        secretsManager:
                          type: object
                          properties:
                            forceDeleteWithoutRecovery:
                              type: boolean
                            recoveryWindowInDays:
                              type: integer
                    azurekv:
                      type: object
                      required:
                        - vaultUrl
                      properties:
                        vaultUrl:
                          type: string
                        authType:
                          default: ServicePrincipal
                          type: string
                          enum:
                            - ServicePrincipal
                            - ManagedIdentity
                            - WorkloadIdentity
                        tenantId:
                          type: string
                        environmentType:
                          default: PublicCloud
                          type: string
                          enum:
                            - PublicCloud
                            - USGovernmentCloud
                            - ChinaCloud
                            - GermanCloud
                            - AzureStackCloud
                        authSecretRef:
                          type: object
                          properties:
                            clientId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            tenantId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientSecret:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientCertificate:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        identityId:
                          description: The client ID of a managed identity, if the node has several.
                          type: string
                        useAzureSDK:
                          default: false
                          description: Leaves dates out of metadata, and sorts the members of a key.
                          type: boolean
                        customCloudConfig:
                          type: object
                          required:
                            - activeDirectoryEndpoint
                          properties:
                            activeDirectoryEndpoint:
                              type: string
                            keyVaultEndpoint:
                              description: Not used.
                              type: string
                            keyVaultDNSSuffix:
                              description: Not used.
                              type: string
                            resourceManagerEndpoint:
                              description: Not used.
                              type: string
                    bitwardensecretsmanager:
                      type: object
                      required:
                        - auth
                        - organizationID
                        - projectID
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - credentials
                              properties:
                                credentials:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        bitwardenServerSDKURL:
                          description: The URL of bitwarden-sdk-server.
                          type: string
                        apiURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        identityURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        organizationID:
                          type: string
                        projectID:
                          type: string
                          description: Where names are looked up, and secrets are pushed.
                        caBundle:
                          description: "The certificates to trust for bitwarden-sdk-server: PEM, or its base64."
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    doppler:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          properties:
                            secretRef:
                              type: object
                              required:
                                - dopplerToken
                              properties:
                                dopplerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            oidcConfig:
                              type: object
                              required:
                                - identity
                                - serviceAccountRef
                              properties:
                                identity:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                expirationSeconds:
                                  default: 600
                                  type: integer
                        project:
                          description: A service token implies it.
                          type: string
                        config:
                          description: A service token implies it.
                          type: string
                        nameTransformer:
                          description: How find spells the names.
                          type: string
                          enum:
                            - upper-camel
                            - camel
                            - lower-snake
                            - tf-var
                            - dotnet-env
                            - lower-kebab
                        format:
                          description: Makes find give one file, under the key DOPPLER_SECRETS_FILE.
                          type: string
                          enum:
                            - json
                            - dotnet-json
                            - env
                            - yaml
                            - docker
                    fake:
                      type: object
                      required:
                        - data
                      properties:
                        data:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                              version:
                                type: string
                        validationResult:
                          description: 0 is valid, 1 unknown and 2 an error.
                          type: integer
                    gcpsm:
                      type: object
                      properties:
                        projectID:
                          description: By default the cluster's project, unless the store logs in with a key.
                          type: string
                        location:
                          description: For regional secrets.
                          type: string
                        secretVersionSelectionPolicy:
                          default: LatestOrFail
                          description: With LatestOrFetch, the newest enabled version stands in for a latest one that is not.
                          type: string
                        auth:
                          description: Without it, the operator's own credentials are used, where that is allowed.
                          type: object
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            workloadIdentityFederation:
                              type: object
                              properties:
                                audience:
                                  description: The full name of the pool's provider.
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                awsSecurityCredentials:
                                  type: object
                                  required:
                                    - region
                                    - awsCredentialsSecretRef
                                  properties:
                                    region:
                                      type: string
                                    awsCredentialsSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                credConfig:
                                  description: An external_account file in a ConfigMap.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    key:
                                      type: string
                                externalTokenEndpoint:
                                  description: The URL that credConfig may take its token from.
                                  type: string
                                gcpServiceAccountEmail:
                                  description: A service account to impersonate.
                                  type: string
                    gitlab:
                      type: object
                      required:
                        - auth
                      properties:
                        url:
                          description: By default, https://gitlab.com.
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          required:
                            - SecretRef
                          properties:
                            SecretRef:
                              type: object
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        projectID:
                          type: string
                        groupIDs:
                          description: Read after the project, from the last to the first.
                          type: array
                          items:
                            type: string
                        inheritFromGroups:
                          description: Reads the project's own groups, in place of groupIDs.
                          type: boolean
                        environment:
                          description: The environment scope to read before the scope *.
                          type: string
                    infisical:
                      type: object
                      required:
                        - auth
                        - secretsScope
                      properties:
                        hostAPI:
                          default: https://app.infisical.com/api
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          properties:
                            universalAuthCredentials:
                              type: object
                              required:
                                - clientId
                                - clientSecret
                              properties:
                                clientId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwtAuthCredentials:
                              type: object
                              required:
                                - identityId
                                - jwt
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                jwt:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetesAuthCredentials:
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountTokenPath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            tokenAuthCredentials:
                              type: object
                              required:
                                - accessToken
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            awsAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            azureAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                resource:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIamAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - serviceAccountKeyFilePath
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountKeyFilePath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIdTokenAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldapAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - ldapUsername
                                - ldapPassword
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapUsername:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapPassword:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ociAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - fingerprint
                                - privateKey
                                - region
                                - tenancyId
                                - userId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKeyPassphrase:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                region:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                tenancyId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                userId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        secretsScope:
                          type: object
                          required:
                            - projectSlug
                            - environmentSlug
                          properties:
                            projectSlug:
                              type: string
                            environmentSlug:
                              type: string
                            secretsPath:
                              default: /
                              type: string
                            recursive:
                              default: false
                              description: Whether find also looks in the folders under secretsPath.
                              type: boolean
                            expandSecretReferences:
                              default: true
                              type: boolean
                            organizationSlug:
                              type: string
                    kubernetes:
                      type: object
                      properties:
                        remoteNamespace:
                          default: default
                          type: string
                        server:
                          type: object
                          properties:
                            url:
                              default: kubernetes.default
                              type: string
                            caBundle:
                              description: Base64 of the PEM certificates to trust, in place of the system's.
                              type: string
                            caProvider:
                              description: Where to read the certificates to trust, when caBundle is not set.
                              type: object
                              required:
                                - type
                                - name
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Secret
                                    - ConfigMap
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        auth:
                          type: object
                          properties:
                            cert:
                              type: object
                              required:
                                - clientCert
                                - clientKey
                              properties:
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            token:
                              type: object
                              required:
                                - bearerToken
                              properties:
                                bearerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            serviceAccount:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                        authRef:
                          description: A kubeconfig with its credentials inline, in place of server and auth.
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    onepassword:
                      type: object
                      required:
                        - auth
                        - connectHost
                        - vaults
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - connectTokenSecretRef
                              properties:
                                connectTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        connectHost:
                          type: string
                          description: The URL of the Connect server.
                        vaults:
                          type: object
                          description: A number for each vault's name or ID. The lowest is searched first.
                          additionalProperties:
                            type: integer
                    onepasswordSDK:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          required:
                            - serviceAccountSecretRef
                          properties:
                            serviceAccountSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        vault:
                          description: A vault's title or ID. Set this or environment.
                          type: string
                        environment:
                          description: The ID of a 1Password Environment, which is read-only.
                          type: string
                        integrationInfo:
                          description: How the operator names itself to 1Password.
                          type: object
                          properties:
                            name:
                              default: 1Password SDK
                              type: string
                            version:
                              default: v1.0.0
                              type: string
                        cache:
                          description: Keeps 1Password's answers between syncs, to save requests.
                          type: object
                          properties:
                            ttl:
                              default: 5m
                              type: string
                            maxSize:
                              default: 100
                              type: integer
                              minimum: 1
                    openBao:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    oracle:
                      type: object
                      required:
                        - region
                        - vault
                      properties:
                        region:
                          type: string
                          description: Its full name, such as eu-frankfurt-1.
                        vault:
                          type: string
                          description: The vault's OCID.
                        compartment:
                          description: The OCID of the secrets' compartment, for find and for pushes.
                          type: string
                        encryptionKey:
                          description: The OCID of the key for the secrets that a push makes.
                          type: string
                        principalType:
                          type: string
                          enum:
                            - ""
                            - UserPrincipal
                            - InstancePrincipal
                            - Workload
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        auth:
                          type: object
                          required:
                            - tenancy
                            - user
                            - secretRef
                          properties:
                            tenancy:
                              type: string
                            user:
                              type: string
                            secretRef:
                              type: object
                              required:
                                - privatekey
                                - fingerprint
                              properties:
                                privatekey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    vault:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        tls:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            keySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        readYourWrites:
                          type: boolean
                        forwardInconsistent:
                          type: boolean
                        checkAndSet:
                          description: KV v2 writes always use it.
                          type: object
                          properties:
                            required:
                              type: boolean
                    webhook:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: A Go template, as are the headers' values and the body.
                        method:
                          description: By default GET for a read, and POST for a push.
                          type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          type: string
                        timeout:
                          description: "Has no effect: the operator's --store-timeout applies."
                          type: string
                        result:
                          type: object
                          properties:
                            jsonPath:
                              description: Selects the value in a JSON reply.
                              type: string
                        secrets:
                          description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - secretRef
                            properties:
                              name:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  key:
                                    type: string
                                  namespace:
                                    description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                    type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          description: Not supported.
                          type: object
                          properties:
                            ntlm:
                              type: object
                              required:
                                - usernameSecret
                                - passwordSecret
                              properties:
                                usernameSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                passwordSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    yandexlockbox:
                      type: object
                      required:
                        - auth
                      properties:
                        apiEndpoint:
                          description: A host and port. By default, api.cloud.yandex.net:443.
                          type: string
                        auth:
                          type: object
                          description: With no key, the account of the operator's instance is used, where that is allowed.
                          properties:
                            authorizedKeySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        caProvider:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        fetching:
                          description: Whether a key is a secret's ID, as by default, or its name.
                          type: object
                          properties:
                            byID:
                              type: object
                            byName:
                              type: object
                              required:
                                - folderID
                              properties:
                                folderID:
                                  type: string
                  x-kubernetes-preserve-unknown-fields: true
                controller:
                  description: Only an operator with this --controller-class serves the store.
                  type: string
                refreshInterval:
                  description: "How often to validate the store: seconds, or a duration."
                  x-kubernetes-preserve-unknown-fields: true
                retrySettings:
                  type: object
                  description: Retries of one request within a sync. A failed sync is always tried again.
                  properties:
                    maxRetries:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    retryInterval:
                      type: string
                conditions:
                  description: The namespaces that may use a ClusterSecretStore. Any match permits, and no list permits all.
                  type: array
                  items:
                    type: object
                    properties:
                      namespaces:
                        type: array
                        items:
                          type: string
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  type: array
                                  items:
                                    type: string
                      namespaceRegexes:
                        type: array
                        items:
                          type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                capabilities:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Capabilities
          jsonPath: .status.capabilities
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A secret store, and how to log in to it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - provider
              properties:
                provider:
                  type: object
                  description: Exactly one.
                  properties:
                    aws:
                      type: object
                      required:
                        - service
                        - region
                      properties:
                        service:
                          type: string
                          enum:
                            - SecretsManager
                            - ParameterStore
                            - CertificateManager
                        region:
                          type: string
                        role:
                          description: A role to assume with the credentials.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        prefix:
                          description: Put before every key.
                          type: string
                        additionalRoles:
                          description: Roles to assume, in order, before `role`.
                          type: array
                          items:
                            type: string
                        externalID:
                          type: string
                        sessionTags:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                        sessionTagsPolicy:
                          default: None
                          type: string
                          enum:
                            - None
                            - Simple
                            - Custom
                        customSessionTags:
                          type: object
                          additionalProperties:
                            type: string
                        transitiveTagKeys:
                          type: array
                          items:
                            type: string
                        secretsManager:
                          type: object
                          properties:
                            forceDeleteWithoutRecovery:
                              type: boolean
                            recoveryWindowInDays:
                              type: integer
                    azurekv:
                      type: object
                      required:
                        - vaultUrl
                      properties:
                        vaultUrl:
                          type: string
                        authType:
                          default: ServicePrincipal
                          type: string
                          enum:
                            - ServicePrincipal
                            - ManagedIdentity
                            - WorkloadIdentity
                        tenantId:
                          type: string
                        environmentType:
                          default: PublicCloud
                          type: string
                          enum:
                            - PublicCloud
                            - USGovernmentCloud
                            - ChinaCloud
                            - GermanCloud
                            - AzureStackCloud
                        authSecretRef:
                          type: object
                          properties:
                            clientId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            tenantId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientSecret:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientCertificate:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        identityId:
                          description: The client ID of a managed identity, if the node has several.
                          type: string
                        useAzureSDK:
                          default: false
                          description: Leaves dates out of metadata, and sorts the members of a key.
                          type: boolean
                        customCloudConfig:
                          type: object
                          required:
                            - activeDirectoryEndpoint
                          properties:
                            activeDirectoryEndpoint:
                              type: string
                            keyVaultEndpoint:
                              description: Not used.
                              type: string
                            keyVaultDNSSuffix:
                              description: Not used.
                              type: string
                            resourceManagerEndpoint:
                              description: Not used.
                              type: string
                    bitwardensecretsmanager:
                      type: object
                      required:
                        - auth
                        - organizationID
                        - projectID
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - credentials
                              properties:
                                credentials:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        bitwardenServerSDKURL:
                          description: The URL of bitwarden-sdk-server.
                          type: string
                        apiURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        identityURL:
                          description: For a Bitwarden other than its US cloud.
                          type: string
                        organizationID:
                          type: string
                        projectID:
                          type: string
                          description: Where names are looked up, and secrets are pushed.
                        caBundle:
                          description: "The certificates to trust for bitwarden-sdk-server: PEM, or its base64."
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    doppler:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          properties:
                            secretRef:
                              type: object
                              required:
                                - dopplerToken
                              properties:
                                dopplerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            oidcConfig:
                              type: object
                              required:
                                - identity
                                - serviceAccountRef
                              properties:
                                identity:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                expirationSeconds:
                                  default: 600
                                  type: integer
                        project:
                          description: A service token implies it.
                          type: string
                        config:
                          description: A service token implies it.
                          type: string
                        nameTransformer:
                          description: How find spells the names.
                          type: string
                          enum:
                            - upper-camel
                            - camel
                            - lower-snake
                            - tf-var
                            - dotnet-env
                            - lower-kebab
                        format:
                          description: Makes find give one file, under the key DOPPLER_SECRETS_FILE.
                          type: string
                          enum:
                            - json
                            - dotnet-json
                            - env
                            - yaml
                            - docker
                    fake:
                      type: object
                      required:
                        - data
                      properties:
                        data:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - value
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                              version:
                                type: string
                        validationResult:
                          description: 0 is valid, 1 unknown and 2 an error.
                          type: integer
                    gcpsm:
                      type: object
                      properties:
                        projectID:
                          description: By default the cluster's project, unless the store logs in with a key.
                          type: string
                        location:
                          description: For regional secrets.
                          type: string
                        secretVersionSelectionPolicy:
                          default: LatestOrFail
                          description: With LatestOrFetch, the newest enabled version stands in for a latest one that is not.
                          type: string
                        auth:
                          description: Without it, the operator's own credentials are used, where that is allowed.
                          type: object
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            workloadIdentityFederation:
                              type: object
                              properties:
                                audience:
                                  description: The full name of the pool's provider.
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                awsSecurityCredentials:
                                  type: object
                                  required:
                                    - region
                                    - awsCredentialsSecretRef
                                  properties:
                                    region:
                                      type: string
                                    awsCredentialsSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                credConfig:
                                  description: An external_account file in a ConfigMap.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    key:
                                      type: string
                                externalTokenEndpoint:
                                  description: The URL that credConfig may take its token from.
                                  type: string
                                gcpServiceAccountEmail:
                                  description: A service account to impersonate.
                                  type: string
                    gitlab:
                      type: object
                      required:
                        - auth
                      properties:
                        url:
                          description: By default, https://gitlab.com.
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          required:
                            - SecretRef
                          properties:
                            SecretRef:
                              type: object
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        projectID:
                          type: string
                        groupIDs:
                          description: Read after the project, from the last to the first.
                          type: array
                          items:
                            type: string
                        inheritFromGroups:
                          description: Reads the project's own groups, in place of groupIDs.
                          type: boolean
                        environment:
                          description: The environment scope to read before the scope *.
                          type: string
                    infisical:
                      type: object
                      required:
                        - auth
                        - secretsScope
                      properties:
                        hostAPI:
                          default: https://app.infisical.com/api
                          type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          type: object
                          properties:
                            universalAuthCredentials:
                              type: object
                              required:
                                - clientId
                                - clientSecret
                              properties:
                                clientId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwtAuthCredentials:
                              type: object
                              required:
                                - identityId
                                - jwt
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                jwt:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetesAuthCredentials:
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountTokenPath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            tokenAuthCredentials:
                              type: object
                              required:
                                - accessToken
                              properties:
                                accessToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            awsAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            azureAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                resource:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIamAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - serviceAccountKeyFilePath
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                serviceAccountKeyFilePath:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            gcpIdTokenAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldapAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - ldapUsername
                                - ldapPassword
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapUsername:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                ldapPassword:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ociAuthCredentials:
                              description: Not supported.
                              type: object
                              required:
                                - identityId
                                - fingerprint
                                - privateKey
                                - region
                                - tenancyId
                                - userId
                              properties:
                                identityId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                privateKeyPassphrase:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                region:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                tenancyId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                userId:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        secretsScope:
                          type: object
                          required:
                            - projectSlug
                            - environmentSlug
                          properties:
                            projectSlug:
                              type: string
                            environmentSlug:
                              type: string
                            secretsPath:
                              default: /
                              type: string
                            recursive:
                              default: false
                              description: Whether find also looks in the folders under secretsPath.
                              type: boolean
                            expandSecretReferences:
                              default: true
                              type: boolean
                            organizationSlug:
                              type: string
                    kubernetes:
                      type: object
                      properties:
                        remoteNamespace:
                          default: default
                          type: string
                        server:
                          type: object
                          properties:
                            url:
                              default: kubernetes.default
                              type: string
                            caBundle:
                              description: Base64 of the PEM certificates to trust, in place of the system's.
                              type: string
                            caProvider:
                              description: Where to read the certificates to trust, when caBundle is not set.
                              type: object
                              required:
                                - type
                                - name
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Secret
                                    - ConfigMap
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        auth:
                          type: object
                          properties:
                            cert:
                              type: object
                              required:
                                - clientCert
                                - clientKey
                              properties:
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                clientKey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            token:
                              type: object
                              required:
                                - bearerToken
                              properties:
                                bearerToken:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            serviceAccount:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                        authRef:
                          description: A kubeconfig with its credentials inline, in place of server and auth.
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    onepassword:
                      type: object
                      required:
                        - auth
                        - connectHost
                        - vaults
                      properties:
                        auth:
                          type: object
                          required:
                            - secretRef
                          properties:
                            secretRef:
                              type: object
                              required:
                                - connectTokenSecretRef
                              properties:
                                connectTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        connectHost:
                          type: string
                          description: The URL of the Connect server.
                        vaults:
                          type: object
                          description: A number for each vault's name or ID. The lowest is searched first.
                          additionalProperties:
                            type: integer
                    onepasswordSDK:
                      type: object
                      required:
                        - auth
                      properties:
                        auth:
                          type: object
                          required:
                            - serviceAccountSecretRef
                          properties:
                            serviceAccountSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        vault:
                          description: A vault's title or ID. Set this or environment.
                          type: string
                        environment:
                          description: The ID of a 1Password Environment, which is read-only.
                          type: string
                        integrationInfo:
                          description: How the operator names itself to 1Password.
                          type: object
                          properties:
                            name:
                              default: 1Password SDK
                              type: string
                            version:
                              default: v1.0.0
                              type: string
                        cache:
                          description: Keeps 1Password's answers between syncs, to save requests.
                          type: object
                          properties:
                            ttl:
                              default: 5m
                              type: string
                            maxSize:
                              default: 100
                              type: integer
                              minimum: 1
                    openBao:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    oracle:
                      type: object
                      required:
                        - region
                        - vault
                      properties:
                        region:
                          type: string
                          description: Its full name, such as eu-frankfurt-1.
                        vault:
                          type: string
                          description: The vault's OCID.
                        compartment:
                          description: The OCID of the secrets' compartment, for find and for pushes.
                          type: string
                        encryptionKey:
                          description: The OCID of the key for the secrets that a push makes.
                          type: string
                        principalType:
                          type: string
                          enum:
                            - ""
                            - UserPrincipal
                            - InstancePrincipal
                            - Workload
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        auth:
                          type: object
                          required:
                            - tenancy
                            - user
                            - secretRef
                          properties:
                            tenancy:
                              type: string
                            user:
                              type: string
                            secretRef:
                              type: object
                              required:
                                - privatekey
                                - fingerprint
                              properties:
                                privatekey:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                fingerprint:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    vault:
                      type: object
                      required:
                        - server
                      properties:
                        server:
                          type: string
                          description: Such as https://vault.example.com:8200.
                        path:
                          description: Where the KV engine is mounted.
                          type: string
                        version:
                          default: v2
                          description: The KV engine's version.
                          type: string
                          enum:
                            - v1
                            - v2
                        namespace:
                          type: string
                        auth:
                          description: The first method that is set is used.
                          type: object
                          properties:
                            namespace:
                              description: The Vault namespace to log in to, when it is not the store's.
                              type: string
                            tokenSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            appRole:
                              type: object
                              required:
                                - secretRef
                              properties:
                                path:
                                  default: approle
                                  type: string
                                roleId:
                                  type: string
                                roleRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            kubernetes:
                              description: With neither reference, the operator's own token is used, where that is allowed.
                              type: object
                              required:
                                - role
                              properties:
                                mountPath:
                                  default: kubernetes
                                  type: string
                                role:
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            ldap:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: ldap
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            userPass:
                              type: object
                              required:
                                - username
                              properties:
                                path:
                                  default: userpass
                                  type: string
                                username:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            jwt:
                              type: object
                              properties:
                                path:
                                  default: jwt
                                  type: string
                                role:
                                  type: string
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                kubernetesServiceAccountToken:
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                    expirationSeconds:
                                      type: integer
                            cert:
                              type: object
                              properties:
                                path:
                                  default: cert
                                  type: string
                                vaultRole:
                                  type: string
                                clientCert:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretRef:
                                  description: The private key.
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            iam:
                              description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                              type: object
                              required:
                                - vaultRole
                              properties:
                                vaultRole:
                                  type: string
                                path:
                                  description: Where the method is mounted. By default, aws.
                                  type: string
                                region:
                                  description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                  type: string
                                role:
                                  description: A role to assume with the credentials.
                                  type: string
                                externalID:
                                  type: string
                                vaultAwsIamServerID:
                                  description: The method's iam_server_id_header_value.
                                  type: string
                                jwt:
                                  type: object
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                secretRef:
                                  type: object
                                  properties:
                                    accessKeyIDSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    sessionTokenSecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            gcp:
                              description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                              type: object
                              required:
                                - role
                              properties:
                                secretRef:
                                  description: A service account's JSON key.
                                  type: object
                                  properties:
                                    secretAccessKeySecretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                workloadIdentity:
                                  description: For a ServiceAccount of a GKE cluster.
                                  type: object
                                  required:
                                    - serviceAccountRef
                                  properties:
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    clusterProjectID:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterLocation:
                                      description: By default, the metadata server is asked.
                                      type: string
                                    clusterName:
                                      description: By default, the metadata server is asked.
                                      type: string
                                role:
                                  type: string
                                path:
                                  default: gcp
                                  type: string
                                serviceAccountRef:
                                  description: Has no effect. Use workloadIdentity.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                projectID:
                                  description: Has no effect.
                                  type: string
                                location:
                                  description: Has no effect.
                                  type: string
                          x-kubernetes-preserve-unknown-fields: true
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        tls:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            keySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        readYourWrites:
                          type: boolean
                        forwardInconsistent:
                          type: boolean
                        checkAndSet:
                          description: KV v2 writes always use it.
                          type: object
                          properties:
                            required:
                              type: boolean
                    webhook:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: A Go template, as are the headers' values and the body.
                        method:
                          description: By default GET for a read, and POST for a push.
                          type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          type: string
                        timeout:
                          description: "Has no effect: the operator's --store-timeout applies."
                          type: string
                        result:
                          type: object
                          properties:
                            jsonPath:
                              description: Selects the value in a JSON reply.
                              type: string
                        secrets:
                          description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - secretRef
                            properties:
                              name:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  key:
                                    type: string
                                  namespace:
                                    description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                    type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          description: Not supported.
                          type: object
                          properties:
                            ntlm:
                              type: object
                              required:
                                - usernameSecret
                                - passwordSecret
                              properties:
                                usernameSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                passwordSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    yandexlockbox:
                      type: object
                      required:
                        - auth
                      properties:
                        apiEndpoint:
                          description: A host and port. By default, api.cloud.yandex.net:443.
                          type: string
                        auth:
                          type: object
                          description: With no key, the account of the operator's instance is used, where that is allowed.
                          properties:
                            authorizedKeySecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        caProvider:
                          type: object
                          properties:
                            certSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        fetching:
                          description: Whether a key is a secret's ID, as by default, or its name.
                          type: object
                          properties:
                            byID:
                              type: object
                            byName:
                              type: object
                              required:
                                - folderID
                              properties:
                                folderID:
                                  type: string
                  x-kubernetes-preserve-unknown-fields: true
                controller:
                  description: Only an operator with this --controller-class serves the store.
                  type: string
                refreshInterval:
                  description: "How often to validate the store: seconds, or a duration."
                  x-kubernetes-preserve-unknown-fields: true
                retrySettings:
                  type: object
                  description: Retries of one request within a sync. A failed sync is always tried again.
                  properties:
                    maxRetries:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    retryInterval:
                      type: string
                conditions:
                  description: The namespaces that may use a ClusterSecretStore. Any match permits, and no list permits all.
                  type: array
                  items:
                    type: object
                    properties:
                      namespaces:
                        type: array
                        items:
                          type: string
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  type: array
                                  items:
                                    type: string
                      namespaceRegexes:
                        type: array
                        items:
                          type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                capabilities:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterexternalsecrets.external-secrets.io
  annotations:
    sealwright.dev/schema: An ExternalSecret in each of several namespaces.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: ClusterExternalSecret
    listKind: ClusterExternalSecretList
    plural: clusterexternalsecrets
    singular: clusterexternalsecret
    shortNames:
      - ces
    categories:
      - external-secrets
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Store
          jsonPath: .spec.externalSecretSpec.secretStoreRef.name
          type: string
        - name: Refresh Interval
          jsonPath: .spec.refreshTime
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: An ExternalSecret in each of several namespaces.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - externalSecretSpec
              properties:
                externalSecretSpec:
                  type: object
                  properties:
                    secretStoreRef:
                      type: object
                      properties:
                        name:
                          type: string
                        kind:
                          type: string
                          enum:
                            - SecretStore
                            - ClusterSecretStore
                    refreshInterval:
                      default: 1h0m0s
                      description: How often to read the store again. Zero syncs once.
                      type: string
                    refreshPolicy:
                      type: string
                      enum:
                        - CreatedOnce
                        - Periodic
                        - OnChange
                    syncWindows:
                      description: When periodic refreshes may, or may not, happen.
                      type: object
                      required:
                        - kind
                        - windows
                      properties:
                        kind:
                          type: string
                          enum:
                            - allow
                            - deny
                        windows:
                          type: array
                          items:
                            type: object
                            required:
                              - schedule
                              - duration
                            properties:
                              schedule:
                                type: string
                                description: Cron, in UTC.
                              duration:
                                type: string
                    target:
                      default:
                        creationPolicy: Owner
                        deletionPolicy: Retain
                      type: object
                      properties:
                        name:
                          description: The Secret's name. Without it, this object's.
                          type: string
                        creationPolicy:
                          default: Owner
                          type: string
                          enum:
                            - Owner
                            - Orphan
                            - Merge
                            - None
                            - CreateOrMerge
                        deletionPolicy:
                          default: Retain
                          description: What happens to the Secret when its values leave the store.
                          type: string
                          enum:
                            - Delete
                            - Merge
                            - Retain
                        immutable:
                          type: boolean
                        manifest:
                          description: A v1 ConfigMap in place of the Secret, if the operator allows that.
                          type: object
                          required:
                            - apiVersion
                            - kind
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                        template:
                          type: object
                          properties:
                            engineVersion:
                              default: v2
                              type: string
                              enum:
                                - v2
                            type:
                              type: string
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                finalizers:
                                  type: array
                                  items:
                                    type: string
                            mergePolicy:
                              default: Replace
                              description: Merge keeps the fetched keys as well.
                              type: string
                              enum:
                                - Replace
                                - Merge
                            data:
                              description: A Go template for each key, over the fetched values.
                              type: object
                              additionalProperties:
                                type: string
                            templateFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMap:
                                    type: object
                                    required:
                                      - name
                                      - items
                                    properties:
                                      name:
                                        type: string
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            key:
                                              type: string
                                            templateAs:
                                              default: Values
                                              type: string
                                              enum:
                                                - Values
                                                - KeysAndValues
                                  secret:
                                    type: object
                                    required:
                                      - name
                                      - items
                                    properties:
                                      name:
                                        type: string
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            key:
                                              type: string
                                            templateAs:
                                              default: Values
                                              type: string
                                              enum:
                                                - Values
                                                - KeysAndValues
                                  literal:
                                    type: string
                                  target:
                                    default: Data
                                    description: Data, Labels or Annotations.
                                    type: string
                                  valuesDecodingStrategy:
                                    type: string
                                    enum:
                                      - Auto
                                      - Base64
                                      - Base64URL
                                      - None
                    data:
                      description: One value each. These win over dataFrom.
                      type: array
                      items:
                        type: object
                        required:
                          - secretKey
                          - remoteRef
                        properties:
                          secretKey:
                            type: string
                          remoteRef:
                            type: object
                            required:
                              - key
                            properties:
                              key:
                                type: string
                                description: The secret's name or path in the store.
                              property:
                                description: "A field of the secret: a literal name, or else a GJSON path."
                                type: string
                              version:
                                type: string
                              metadataPolicy:
                                description: Fetch reads the metadata in place of the value.
                                type: string
                                enum:
                                  - None
                                  - Fetch
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          sourceRef:
                            type: object
                            properties:
                              storeRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  kind:
                                    type: string
                                    enum:
                                      - SecretStore
                                      - ClusterSecretStore
                              generatorRef:
                                type: object
                                required:
                                  - kind
                                  - name
                                properties:
                                  apiVersion:
                                    default: generators.external-secrets.io/v1alpha1
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                    dataFrom:
                      description: Several values each. Later entries win.
                      type: array
                      items:
                        type: object
                        properties:
                          extract:
                            description: Spreads one secret's fields into keys.
                            type: object
                            required:
                              - key
                            properties:
                              key:
                                type: string
                                description: The secret's name or path in the store.
                              property:
                                description: "A field of the secret: a literal name, or else a GJSON path."
                                type: string
                              version:
                                type: string
                              metadataPolicy:
                                description: Fetch reads the metadata in place of the value.
                                type: string
                                enum:
                                  - None
                                  - Fetch
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          find:
                            description: Gives one key for each secret that matches.
                            type: object
                            properties:
                              path:
                                type: string
                              name:
                                type: object
                                properties:
                                  regexp:
                                    type: string
                              tags:
                                type: object
                                additionalProperties:
                                  type: string
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          rewrite:
                            type: array
                            items:
                              type: object
                              properties:
                                regexp:
                                  type: object
                                  required:
                                    - source
                                    - target
                                  properties:
                                    source:
                                      type: string
                                    target:
                                      type: string
                                transform:
                                  type: object
                                  required:
                                    - template
                                  properties:
                                    template:
                                      type: string
                                      description: A template that sees the key as .value.
                                merge:
                                  type: object
                                  properties:
                                    conflictPolicy:
                                      default: Error
                                      type: string
                                      enum:
                                        - Ignore
                                        - Error
                                    into:
                                      default: ""
                                      type: string
                                    priority:
                                      type: array
                                      items:
                                        type: string
                                    priorityPolicy:
                                      default: Strict
                                      type: string
                                      enum:
                                        - IgnoreNotFound
                                        - Strict
                                    strategy:
                                      default: Extract
                                      type: string
                                      enum:
                                        - Extract
                                        - JSON
                          sourceRef:
                            type: object
                            properties:
                              storeRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  kind:
                                    type: string
                                    enum:
                                      - SecretStore
                                      - ClusterSecretStore
                              generatorRef:
                                type: object
                                required:
                                  - kind
                                  - name
                                properties:
                                  apiVersion:
                                    default: generators.external-secrets.io/v1alpha1
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                externalSecretName:
                  description: The name in each namespace. Without it, this object's.
                  type: string
                externalSecretMetadata:
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                namespaces:
                  type: array
                  items:
                    type: string
                namespaceSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            type: array
                            items:
                              type: string
                namespaceSelectors:
                  description: Any match selects. An empty selector selects all.
                  type: array
                  items:
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties:
                          type: string
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required:
                            - key
                            - operator
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                              enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                            values:
                              type: array
                              items:
                                type: string
                refreshTime:
                  description: "Has no effect: namespaces are followed as they change."
                  type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                provisionedNamespaces:
                  type: array
                  items:
                    type: string
                failedNamespaces:
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                    properties:
                      namespace:
                        type: string
                      reason:
                        type: string
                externalSecretName:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Store
          jsonPath: .spec.externalSecretSpec.secretStoreRef.name
          type: string
        - name: Refresh Interval
          jsonPath: .spec.refreshTime
          type: string
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: An ExternalSecret in each of several namespaces.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - externalSecretSpec
              properties:
                externalSecretSpec:
                  type: object
                  properties:
                    secretStoreRef:
                      type: object
                      properties:
                        name:
                          type: string
                        kind:
                          type: string
                          enum:
                            - SecretStore
                            - ClusterSecretStore
                    refreshInterval:
                      default: 1h0m0s
                      description: How often to read the store again. Zero syncs once.
                      type: string
                    refreshPolicy:
                      type: string
                      enum:
                        - CreatedOnce
                        - Periodic
                        - OnChange
                    syncWindows:
                      description: When periodic refreshes may, or may not, happen.
                      type: object
                      required:
                        - kind
                        - windows
                      properties:
                        kind:
                          type: string
                          enum:
                            - allow
                            - deny
                        windows:
                          type: array
                          items:
                            type: object
                            required:
                              - schedule
                              - duration
                            properties:
                              schedule:
                                type: string
                                description: Cron, in UTC.
                              duration:
                                type: string
                    target:
                      default:
                        creationPolicy: Owner
                        deletionPolicy: Retain
                      type: object
                      properties:
                        name:
                          description: The Secret's name. Without it, this object's.
                          type: string
                        creationPolicy:
                          default: Owner
                          type: string
                          enum:
                            - Owner
                            - Orphan
                            - Merge
                            - None
                            - CreateOrMerge
                        deletionPolicy:
                          default: Retain
                          description: What happens to the Secret when its values leave the store.
                          type: string
                          enum:
                            - Delete
                            - Merge
                            - Retain
                        immutable:
                          type: boolean
                        manifest:
                          description: A v1 ConfigMap in place of the Secret, if the operator allows that.
                          type: object
                          required:
                            - apiVersion
                            - kind
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                        template:
                          type: object
                          properties:
                            engineVersion:
                              default: v2
                              type: string
                              enum:
                                - v2
                            type:
                              type: string
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                finalizers:
                                  type: array
                                  items:
                                    type: string
                            mergePolicy:
                              default: Replace
                              description: Merge keeps the fetched keys as well.
                              type: string
                              enum:
                                - Replace
                                - Merge
                            data:
                              description: A Go template for each key, over the fetched values.
                              type: object
                              additionalProperties:
                                type: string
                            templateFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMap:
                                    type: object
                                    required:
                                      - name
                                      - items
                                    properties:
                                      name:
                                        type: string
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            key:
                                              type: string
                                            templateAs:
                                              default: Values
                                              type: string
                                              enum:
                                                - Values
                                                - KeysAndValues
                                  secret:
                                    type: object
                                    required:
                                      - name
                                      - items
                                    properties:
                                      name:
                                        type: string
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                          properties:
                                            key:
                                              type: string
                                            templateAs:
                                              default: Values
                                              type: string
                                              enum:
                                                - Values
                                                - KeysAndValues
                                  literal:
                                    type: string
                                  target:
                                    default: Data
                                    description: Data, Labels or Annotations.
                                    type: string
                                  valuesDecodingStrategy:
                                    type: string
                                    enum:
                                      - Auto
                                      - Base64
                                      - Base64URL
                                      - None
                    data:
                      description: One value each. These win over dataFrom.
                      type: array
                      items:
                        type: object
                        required:
                          - secretKey
                          - remoteRef
                        properties:
                          secretKey:
                            type: string
                          remoteRef:
                            type: object
                            required:
                              - key
                            properties:
                              key:
                                type: string
                                description: The secret's name or path in the store.
                              property:
                                description: "A field of the secret: a literal name, or else a GJSON path."
                                type: string
                              version:
                                type: string
                              metadataPolicy:
                                description: Fetch reads the metadata in place of the value.
                                type: string
                                enum:
                                  - None
                                  - Fetch
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          sourceRef:
                            type: object
                            properties:
                              storeRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  kind:
                                    type: string
                                    enum:
                                      - SecretStore
                                      - ClusterSecretStore
                              generatorRef:
                                type: object
                                required:
                                  - kind
                                  - name
                                properties:
                                  apiVersion:
                                    default: generators.external-secrets.io/v1alpha1
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                    dataFrom:
                      description: Several values each. Later entries win.
                      type: array
                      items:
                        type: object
                        properties:
                          extract:
                            description: Spreads one secret's fields into keys.
                            type: object
                            required:
                              - key
                            properties:
                              key:
                                type: string
                                description: The secret's name or path in the store.
                              property:
                                description: "A field of the secret: a literal name, or else a GJSON path."
                                type: string
                              version:
                                type: string
                              metadataPolicy:
                                description: Fetch reads the metadata in place of the value.
                                type: string
                                enum:
                                  - None
                                  - Fetch
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          find:
                            description: Gives one key for each secret that matches.
                            type: object
                            properties:
                              path:
                                type: string
                              name:
                                type: object
                                properties:
                                  regexp:
                                    type: string
                              tags:
                                type: object
                                additionalProperties:
                                  type: string
                              conversionStrategy:
                                description: How to spell what a key may not contain.
                                type: string
                                enum:
                                  - Default
                                  - Unicode
                              decodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                              nullBytePolicy:
                                type: string
                                enum:
                                  - Ignore
                                  - Fail
                          rewrite:
                            type: array
                            items:
                              type: object
                              properties:
                                regexp:
                                  type: object
                                  required:
                                    - source
                                    - target
                                  properties:
                                    source:
                                      type: string
                                    target:
                                      type: string
                                transform:
                                  type: object
                                  required:
                                    - template
                                  properties:
                                    template:
                                      type: string
                                      description: A template that sees the key as .value.
                                merge:
                                  type: object
                                  properties:
                                    conflictPolicy:
                                      default: Error
                                      type: string
                                      enum:
                                        - Ignore
                                        - Error
                                    into:
                                      default: ""
                                      type: string
                                    priority:
                                      type: array
                                      items:
                                        type: string
                                    priorityPolicy:
                                      default: Strict
                                      type: string
                                      enum:
                                        - IgnoreNotFound
                                        - Strict
                                    strategy:
                                      default: Extract
                                      type: string
                                      enum:
                                        - Extract
                                        - JSON
                          sourceRef:
                            type: object
                            properties:
                              storeRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  kind:
                                    type: string
                                    enum:
                                      - SecretStore
                                      - ClusterSecretStore
                              generatorRef:
                                type: object
                                required:
                                  - kind
                                  - name
                                properties:
                                  apiVersion:
                                    default: generators.external-secrets.io/v1alpha1
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                externalSecretName:
                  description: The name in each namespace. Without it, this object's.
                  type: string
                externalSecretMetadata:
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                namespaces:
                  type: array
                  items:
                    type: string
                namespaceSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            type: array
                            items:
                              type: string
                namespaceSelectors:
                  description: Any match selects. An empty selector selects all.
                  type: array
                  items:
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties:
                          type: string
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required:
                            - key
                            - operator
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                              enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                            values:
                              type: array
                              items:
                                type: string
                refreshTime:
                  description: "Has no effect: namespaces are followed as they change."
                  type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                provisionedNamespaces:
                  type: array
                  items:
                    type: string
                failedNamespaces:
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                    properties:
                      namespace:
                        type: string
                      reason:
                        type: string
                externalSecretName:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pushsecrets.external-secrets.io
  annotations:
    sealwright.dev/schema: Copies a Secret's values into a store.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: PushSecret
    listKind: PushSecretList
    plural: pushsecrets
    singular: pushsecret
    shortNames:
      - ps
    categories:
      - external-secrets
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Last Sync
          jsonPath: .status.refreshTime
          type: date
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: Copies a Secret's values into a store.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - secretStoreRefs
                - selector
              properties:
                refreshInterval:
                  default: 1h0m0s
                  description: How often to compare with the store when nothing changed.
                  type: string
                secretStoreRefs:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      labelSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  type: array
                                  items:
                                    type: string
                      kind:
                        default: SecretStore
                        type: string
                        enum:
                          - SecretStore
                          - ClusterSecretStore
                selector:
                  type: object
                  properties:
                    secret:
                      type: object
                      properties:
                        name:
                          type: string
                        selector:
                          type: object
                          properties:
                            matchLabels:
                              type: object
                              additionalProperties:
                                type: string
                            matchExpressions:
                              type: array
                              items:
                                type: object
                                required:
                                  - key
                                  - operator
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                    enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                  values:
                                    type: array
                                    items:
                                      type: string
                    generatorRef:
                      type: object
                      required:
                        - kind
                        - name
                      properties:
                        apiVersion:
                          default: generators.external-secrets.io/v1alpha1
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                data:
                  type: array
                  items:
                    type: object
                    required:
                      - match
                    properties:
                      match:
                        type: object
                        required:
                          - remoteRef
                        properties:
                          secretKey:
                            description: The key to push. Without it, the whole Secret.
                            type: string
                          remoteRef:
                            type: object
                            required:
                              - remoteKey
                            properties:
                              remoteKey:
                                type: string
                              property:
                                type: string
                      conversionStrategy:
                        default: None
                        type: string
                        enum:
                          - None
                          - ReverseUnicode
                      metadata:
                        description: A PushSecretMetadata object, whose spec depends on the provider.
                        x-kubernetes-preserve-unknown-fields: true
                dataTo:
                  type: array
                  items:
                    type: object
                    properties:
                      storeRef:
                        type: object
                        properties:
                          name:
                            type: string
                          labelSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      type: array
                                      items:
                                        type: string
                          kind:
                            default: SecretStore
                            type: string
                            enum:
                              - SecretStore
                              - ClusterSecretStore
                      match:
                        type: object
                        properties:
                          regexp:
                            type: string
                      remoteKey:
                        description: Bundles the keys under this name. Without it, one secret a key.
                        type: string
                      rewrite:
                        type: array
                        items:
                          type: object
                          properties:
                            regexp:
                              type: object
                              required:
                                - source
                                - target
                              properties:
                                source:
                                  type: string
                                target:
                                  type: string
                            transform:
                              type: object
                              required:
                                - template
                              properties:
                                template:
                                  type: string
                                  description: A template that sees the key as .value.
                      conversionStrategy:
                        default: None
                        type: string
                        enum:
                          - None
                          - ReverseUnicode
                      metadata:
                        description: A PushSecretMetadata object, whose spec depends on the provider.
                        x-kubernetes-preserve-unknown-fields: true
                template:
                  type: object
                  properties:
                    engineVersion:
                      default: v2
                      type: string
                      enum:
                        - v2
                    type:
                      type: string
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                        finalizers:
                          type: array
                          items:
                            type: string
                    mergePolicy:
                      default: Replace
                      description: Merge keeps the fetched keys as well.
                      type: string
                      enum:
                        - Replace
                        - Merge
                    data:
                      description: A Go template for each key, over the fetched values.
                      type: object
                      additionalProperties:
                        type: string
                    templateFrom:
                      type: array
                      items:
                        type: object
                        properties:
                          configMap:
                            type: object
                            required:
                              - name
                              - items
                            properties:
                              name:
                                type: string
                              items:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                  properties:
                                    key:
                                      type: string
                                    templateAs:
                                      default: Values
                                      type: string
                                      enum:
                                        - Values
                                        - KeysAndValues
                          secret:
                            type: object
                            required:
                              - name
                              - items
                            properties:
                              name:
                                type: string
                              items:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                  properties:
                                    key:
                                      type: string
                                    templateAs:
                                      default: Values
                                      type: string
                                      enum:
                                        - Values
                                        - KeysAndValues
                          literal:
                            type: string
                          target:
                            default: Data
                            description: Data, Labels or Annotations.
                            type: string
                          valuesDecodingStrategy:
                            type: string
                            enum:
                              - Auto
                              - Base64
                              - Base64URL
                              - None
                updatePolicy:
                  default: Replace
                  type: string
                  enum:
                    - Replace
                    - IfNotExists
                deletionPolicy:
                  default: None
                  description: Delete removes what is no longer pushed.
                  type: string
                  enum:
                    - Delete
                    - None
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                refreshTime:
                  type: string
                  format: date-time
                syncedResourceVersion:
                  type: string
                syncedPushSecrets:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpushsecrets.external-secrets.io
  annotations:
    sealwright.dev/schema: A PushSecret in each of several namespaces.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: external-secrets.io
  names:
    kind: ClusterPushSecret
    listKind: ClusterPushSecretList
    plural: clusterpushsecrets
    singular: clusterpushsecret
    categories:
      - external-secrets
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AGE
          jsonPath: .metadata.creationTimestamp
          type: date
        - name: Status
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A PushSecret in each of several namespaces.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - pushSecretSpec
              properties:
                pushSecretSpec:
                  type: object
                  required:
                    - secretStoreRefs
                    - selector
                  properties:
                    refreshInterval:
                      default: 1h0m0s
                      description: How often to compare with the store when nothing changed.
                      type: string
                    secretStoreRefs:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          labelSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                    values:
                                      type: array
                                      items:
                                        type: string
                          kind:
                            default: SecretStore
                            type: string
                            enum:
                              - SecretStore
                              - ClusterSecretStore
                    selector:
                      type: object
                      properties:
                        secret:
                          type: object
                          properties:
                            name:
                              type: string
                            selector:
                              type: object
                              properties:
                                matchLabels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                matchExpressions:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - key
                                      - operator
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                      values:
                                        type: array
                                        items:
                                          type: string
                        generatorRef:
                          type: object
                          required:
                            - kind
                            - name
                          properties:
                            apiVersion:
                              default: generators.external-secrets.io/v1alpha1
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                    data:
                      type: array
                      items:
                        type: object
                        required:
                          - match
                        properties:
                          match:
                            type: object
                            required:
                              - remoteRef
                            properties:
                              secretKey:
                                description: The key to push. Without it, the whole Secret.
                                type: string
                              remoteRef:
                                type: object
                                required:
                                  - remoteKey
                                properties:
                                  remoteKey:
                                    type: string
                                  property:
                                    type: string
                          conversionStrategy:
                            default: None
                            type: string
                            enum:
                              - None
                              - ReverseUnicode
                          metadata:
                            description: A PushSecretMetadata object, whose spec depends on the provider.
                            x-kubernetes-preserve-unknown-fields: true
                    dataTo:
                      type: array
                      items:
                        type: object
                        properties:
                          storeRef:
                            type: object
                            properties:
                              name:
                                type: string
                              labelSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                        values:
                                          type: array
                                          items:
                                            type: string
                              kind:
                                default: SecretStore
                                type: string
                                enum:
                                  - SecretStore
                                  - ClusterSecretStore
                          match:
                            type: object
                            properties:
                              regexp:
                                type: string
                          remoteKey:
                            description: Bundles the keys under this name. Without it, one secret a key.
                            type: string
                          rewrite:
                            type: array
                            items:
                              type: object
                              properties:
                                regexp:
                                  type: object
                                  required:
                                    - source
                                    - target
                                  properties:
                                    source:
                                      type: string
                                    target:
                                      type: string
                                transform:
                                  type: object
                                  required:
                                    - template
                                  properties:
                                    template:
                                      type: string
                                      description: A template that sees the key as .value.
                          conversionStrategy:
                            default: None
                            type: string
                            enum:
                              - None
                              - ReverseUnicode
                          metadata:
                            description: A PushSecretMetadata object, whose spec depends on the provider.
                            x-kubernetes-preserve-unknown-fields: true
                    template:
                      type: object
                      properties:
                        engineVersion:
                          default: v2
                          type: string
                          enum:
                            - v2
                        type:
                          type: string
                        metadata:
                          type: object
                          properties:
                            labels:
                              type: object
                              additionalProperties:
                                type: string
                            annotations:
                              type: object
                              additionalProperties:
                                type: string
                            finalizers:
                              type: array
                              items:
                                type: string
                        mergePolicy:
                          default: Replace
                          description: Merge keeps the fetched keys as well.
                          type: string
                          enum:
                            - Replace
                            - Merge
                        data:
                          description: A Go template for each key, over the fetched values.
                          type: object
                          additionalProperties:
                            type: string
                        templateFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMap:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              secret:
                                type: object
                                required:
                                  - name
                                  - items
                                properties:
                                  name:
                                    type: string
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                      properties:
                                        key:
                                          type: string
                                        templateAs:
                                          default: Values
                                          type: string
                                          enum:
                                            - Values
                                            - KeysAndValues
                              literal:
                                type: string
                              target:
                                default: Data
                                description: Data, Labels or Annotations.
                                type: string
                              valuesDecodingStrategy:
                                type: string
                                enum:
                                  - Auto
                                  - Base64
                                  - Base64URL
                                  - None
                    updatePolicy:
                      default: Replace
                      type: string
                      enum:
                        - Replace
                        - IfNotExists
                    deletionPolicy:
                      default: None
                      description: Delete removes what is no longer pushed.
                      type: string
                      enum:
                        - Delete
                        - None
                pushSecretName:
                  description: The name in each namespace. Without it, this object's.
                  type: string
                pushSecretMetadata:
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                namespaceSelectors:
                  description: Any match selects. An empty selector selects all.
                  type: array
                  items:
                    type: object
                    properties:
                      matchLabels:
                        type: object
                        additionalProperties:
                          type: string
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required:
                            - key
                            - operator
                          properties:
                            key:
                              type: string
                            operator:
                              type: string
                              enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                            values:
                              type: array
                              items:
                                type: string
                refreshTime:
                  description: "Has no effect: namespaces are followed as they change."
                  type: string
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                observedGeneration:
                  type: integer
                provisionedNamespaces:
                  type: array
                  items:
                    type: string
                failedNamespaces:
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                    properties:
                      namespace:
                        type: string
                      reason:
                        type: string
                pushSecretName:
                  type: string
              default:
                conditions:
                  - type: Ready
                    status: Unknown
                    reason: Pending
                    message: no controller has seen this yet
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustergenerators.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: ClusterGenerator
    listKind: ClusterGeneratorList
    plural: clustergenerators
    singular: clustergenerator
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - kind
                - generator
              properties:
                kind:
                  type: string
                generator:
                  type: object
                  properties:
                    passwordSpec:
                      type: object
                      properties:
                        length:
                          default: 24
                          type: integer
                        digits:
                          description: How many. Without it, a quarter of the length.
                          type: integer
                        symbols:
                          description: How many. Without it, a quarter of the length.
                          type: integer
                        symbolCharacters:
                          type: string
                        noUpper:
                          default: false
                          type: boolean
                        allowRepeat:
                          default: false
                          type: boolean
                        encoding:
                          default: raw
                          type: string
                          enum:
                            - base64
                            - base64url
                            - base32
                            - hex
                            - raw
                        secretKeys:
                          description: One password for each. Without it, the key is `password`.
                          type: array
                          items:
                            type: string
                    uuidSpec:
                      type: object
                    sshKeySpec:
                      type: object
                      properties:
                        keyType:
                          default: rsa
                          type: string
                          enum:
                            - rsa
                            - ecdsa
                            - ed25519
                        keySize:
                          description: "Bits: 2048 for rsa and 256 for ecdsa, unless set."
                          type: integer
                        comment:
                          type: string
                    vaultDynamicSecretSpec:
                      type: object
                      required:
                        - provider
                        - path
                      properties:
                        provider:
                          type: object
                          required:
                            - server
                          properties:
                            server:
                              type: string
                              description: Such as https://vault.example.com:8200.
                            path:
                              description: Where the KV engine is mounted.
                              type: string
                            version:
                              default: v2
                              description: The KV engine's version.
                              type: string
                              enum:
                                - v1
                                - v2
                            namespace:
                              type: string
                            auth:
                              description: The first method that is set is used.
                              type: object
                              properties:
                                namespace:
                                  description: The Vault namespace to log in to, when it is not the store's.
                                  type: string
                                tokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                appRole:
                                  type: object
                                  required:
                                    - secretRef
                                  properties:
                                    path:
                                      default: approle
                                      type: string
                                    roleId:
                                      type: string
                                    roleRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                kubernetes:
                                  description: With neither reference, the operator's own token is used, where that is allowed.
                                  type: object
                                  required:
                                    - role
                                  properties:
                                    mountPath:
                                      default: kubernetes
                                      type: string
                                    role:
                                      type: string
                                    serviceAccountRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                ldap:
                                  type: object
                                  required:
                                    - username
                                  properties:
                                    path:
                                      default: ldap
                                      type: string
                                    username:
                                      type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                userPass:
                                  type: object
                                  required:
                                    - username
                                  properties:
                                    path:
                                      default: userpass
                                      type: string
                                    username:
                                      type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                jwt:
                                  type: object
                                  properties:
                                    path:
                                      default: jwt
                                      type: string
                                    role:
                                      type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    kubernetesServiceAccountToken:
                                      type: object
                                      required:
                                        - serviceAccountRef
                                      properties:
                                        serviceAccountRef:
                                          type: object
                                          required:
                                            - name
                                          properties:
                                            name:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                            audiences:
                                              type: array
                                              items:
                                                type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                        expirationSeconds:
                                          type: integer
                                cert:
                                  type: object
                                  properties:
                                    path:
                                      default: cert
                                      type: string
                                    vaultRole:
                                      type: string
                                    clientCert:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    secretRef:
                                      description: The private key.
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                iam:
                                  description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                                  type: object
                                  required:
                                    - vaultRole
                                  properties:
                                    vaultRole:
                                      type: string
                                    path:
                                      description: Where the method is mounted. By default, aws.
                                      type: string
                                    region:
                                      description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                                      type: string
                                    role:
                                      description: A role to assume with the credentials.
                                      type: string
                                    externalID:
                                      type: string
                                    vaultAwsIamServerID:
                                      description: The method's iam_server_id_header_value.
                                      type: string
                                    jwt:
                                      type: object
                                      properties:
                                        serviceAccountRef:
                                          type: object
                                          required:
                                            - name
                                          properties:
                                            name:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                            audiences:
                                              type: array
                                              items:
                                                type: string
                                    secretRef:
                                      type: object
                                      properties:
                                        accessKeyIDSecretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            key:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                        secretAccessKeySecretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            key:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                        sessionTokenSecretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            key:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                gcp:
                                  description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                                  type: object
                                  required:
                                    - role
                                  properties:
                                    secretRef:
                                      description: A service account's JSON key.
                                      type: object
                                      properties:
                                        secretAccessKeySecretRef:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                            key:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                    workloadIdentity:
                                      description: For a ServiceAccount of a GKE cluster.
                                      type: object
                                      required:
                                        - serviceAccountRef
                                      properties:
                                        serviceAccountRef:
                                          type: object
                                          required:
                                            - name
                                          properties:
                                            name:
                                              type: string
                                            namespace:
                                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                              type: string
                                            audiences:
                                              type: array
                                              items:
                                                type: string
                                        clusterProjectID:
                                          description: By default, the metadata server is asked.
                                          type: string
                                        clusterLocation:
                                          description: By default, the metadata server is asked.
                                          type: string
                                        clusterName:
                                          description: By default, the metadata server is asked.
                                          type: string
                                    role:
                                      type: string
                                    path:
                                      default: gcp
                                      type: string
                                    serviceAccountRef:
                                      description: Has no effect. Use workloadIdentity.
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                        audiences:
                                          type: array
                                          items:
                                            type: string
                                    projectID:
                                      description: Has no effect.
                                      type: string
                                    location:
                                      description: Has no effect.
                                      type: string
                              x-kubernetes-preserve-unknown-fields: true
                            caBundle:
                              description: Base64 of the PEM certificates to trust, in place of the system's.
                              type: string
                            caProvider:
                              description: Where to read the certificates to trust, when caBundle is not set.
                              type: object
                              required:
                                - type
                                - name
                              properties:
                                type:
                                  type: string
                                  enum:
                                    - Secret
                                    - ConfigMap
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            headers:
                              type: object
                              additionalProperties:
                                type: string
                            tls:
                              type: object
                              properties:
                                certSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                keySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            readYourWrites:
                              type: boolean
                            forwardInconsistent:
                              type: boolean
                            checkAndSet:
                              description: KV v2 writes always use it.
                              type: object
                              properties:
                                required:
                                  type: boolean
                        path:
                          type: string
                          description: The path in Vault's HTTP API, such as database/creds/app.
                        method:
                          description: GET, LIST, DELETE, or any other word for a write.
                          type: string
                        parameters:
                          description: The body of a write.
                          x-kubernetes-preserve-unknown-fields: true
                        getParameters:
                          description: The query of a GET.
                          type: object
                          additionalProperties:
                            type: array
                            items:
                              type: string
                        resultType:
                          default: Data
                          type: string
                          enum:
                            - Data
                            - Auth
                            - Raw
                        allowEmptyResponse:
                          default: false
                          type: boolean
                        controller:
                          type: string
                        retrySettings:
                          type: object
                          description: Retries of one request within a sync. A failed sync is always tried again.
                          properties:
                            maxRetries:
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                            retryInterval:
                              type: string
                    ecrAuthorizationTokenSpec:
                      type: object
                      required:
                        - region
                      properties:
                        region:
                          type: string
                        role:
                          description: A role to assume with the credentials.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        scope:
                          description: Only private is supported.
                          type: string
                    stsSessionTokenSpec:
                      type: object
                      required:
                        - region
                      properties:
                        region:
                          type: string
                        role:
                          description: Refused, since AWS gives a session token only for long-term keys.
                          type: string
                        auth:
                          description: Without it, the operator's own AWS credentials are used, where that is allowed.
                          type: object
                          properties:
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        requestParameters:
                          type: object
                          properties:
                            sessionDuration:
                              description: In seconds.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                            serialNumber:
                              description: The user's MFA device.
                              type: string
                            tokenCode:
                              type: string
                    gcrAccessTokenSpec:
                      type: object
                      required:
                        - projectID
                        - auth
                      properties:
                        projectID:
                          type: string
                          description: Has no effect.
                        auth:
                          type: object
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            workloadIdentityFederation:
                              type: object
                              properties:
                                audience:
                                  description: The full name of the pool's provider.
                                  type: string
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                awsSecurityCredentials:
                                  type: object
                                  required:
                                    - region
                                    - awsCredentialsSecretRef
                                  properties:
                                    region:
                                      type: string
                                    awsCredentialsSecretRef:
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                credConfig:
                                  description: An external_account file in a ConfigMap.
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    key:
                                      type: string
                                externalTokenEndpoint:
                                  description: The URL that credConfig may take its token from.
                                  type: string
                                gcpServiceAccountEmail:
                                  description: A service account to impersonate.
                                  type: string
                    acrAccessTokenSpec:
                      type: object
                      required:
                        - registry
                        - auth
                      properties:
                        registry:
                          type: string
                          description: Its host, such as shop.azurecr.io.
                        tenantId:
                          type: string
                        scope:
                          description: Narrows the token, as repository:shop/web:pull does.
                          type: string
                        environmentType:
                          default: PublicCloud
                          type: string
                          enum:
                            - PublicCloud
                            - USGovernmentCloud
                            - ChinaCloud
                            - GermanCloud
                            - AzureStackCloud
                        auth:
                          type: object
                          properties:
                            servicePrincipal:
                              type: object
                              required:
                                - secretRef
                              properties:
                                secretRef:
                                  type: object
                                  properties:
                                    clientId:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                                    clientSecret:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        key:
                                          type: string
                                        namespace:
                                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                          type: string
                            managedIdentity:
                              type: object
                              properties:
                                identityId:
                                  type: string
                            workloadIdentity:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                    githubAccessTokenSpec:
                      type: object
                      required:
                        - appID
                        - installID
                        - auth
                      properties:
                        appID:
                          type: string
                        installID:
                          type: string
                        url:
                          description: By default https://api.github.com.
                          type: string
                        repositories:
                          description: By default all that the installation has.
                          type: array
                          items:
                            type: string
                        permissions:
                          description: By default all that the installation has.
                          type: object
                          additionalProperties:
                            type: string
                        auth:
                          type: object
                          required:
                            - privateKey
                          properties:
                            privateKey:
                              type: object
                              required:
                                - secretRef
                              properties:
                                secretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    quayAccessTokenSpec:
                      type: object
                      required:
                        - robotAccount
                        - serviceAccountRef
                      properties:
                        url:
                          description: By default quay.io.
                          type: string
                        robotAccount:
                          type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                    cloudsmithAccessTokenSpec:
                      type: object
                      required:
                        - orgSlug
                        - serviceSlug
                        - serviceAccountRef
                      properties:
                        apiUrl:
                          description: By default https://api.cloudsmith.io.
                          type: string
                        orgSlug:
                          type: string
                        serviceSlug:
                          type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                    webhookSpec:
                      type: object
                      required:
                        - url
                      properties:
                        url:
                          type: string
                          description: A Go template, as are the headers' values and the body.
                        method:
                          description: By default GET for a read, and POST for a push.
                          type: string
                        headers:
                          type: object
                          additionalProperties:
                            type: string
                        body:
                          type: string
                        timeout:
                          description: "Has no effect: the operator's --store-timeout applies."
                          type: string
                        result:
                          type: object
                          properties:
                            jsonPath:
                              description: Selects the value in a JSON reply.
                              type: string
                        secrets:
                          description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                          type: array
                          items:
                            type: object
                            required:
                              - name
                              - secretRef
                            properties:
                              name:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  key:
                                    type: string
                                  namespace:
                                    description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                    type: string
                        caBundle:
                          description: Base64 of the PEM certificates to trust, in place of the system's.
                          type: string
                        caProvider:
                          description: Where to read the certificates to trust, when caBundle is not set.
                          type: object
                          required:
                            - type
                            - name
                          properties:
                            type:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        auth:
                          description: Not supported.
                          type: object
                          properties:
                            ntlm:
                              type: object
                              required:
                                - usernameSecret
                                - passwordSecret
                              properties:
                                usernameSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                passwordSecret:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                    mfaSpec:
                      type: object
                      required:
                        - secret
                      properties:
                        secret:
                          type: object
                          description: The seed, in base32.
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        length:
                          description: The number of digits. By default 6.
                          type: integer
                        timePeriod:
                          description: The seconds for which a code is valid. By default 30.
                          type: integer
                        algorithm:
                          description: "Has no effect: the hash is always SHA-1."
                          type: string
                        when:
                          description: A fixed time, in place of the present.
                          type: string
                          format: date-time
                    fakeSpec:
                      type: object
                      properties:
                        data:
                          description: The keys and their values.
                          type: object
                          additionalProperties:
                            type: string
                        controller:
                          type: string
                  x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: passwords.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: Password
    listKind: PasswordList
    plural: passwords
    singular: password
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                length:
                  default: 24
                  type: integer
                digits:
                  description: How many. Without it, a quarter of the length.
                  type: integer
                symbols:
                  description: How many. Without it, a quarter of the length.
                  type: integer
                symbolCharacters:
                  type: string
                noUpper:
                  default: false
                  type: boolean
                allowRepeat:
                  default: false
                  type: boolean
                encoding:
                  default: raw
                  type: string
                  enum:
                    - base64
                    - base64url
                    - base32
                    - hex
                    - raw
                secretKeys:
                  description: One password for each. Without it, the key is `password`.
                  type: array
                  items:
                    type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: uuids.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: UUID
    listKind: UUIDList
    plural: uuids
    singular: uuid
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sshkeys.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: SSHKey
    listKind: SSHKeyList
    plural: sshkeys
    singular: sshkey
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                keyType:
                  default: rsa
                  type: string
                  enum:
                    - rsa
                    - ecdsa
                    - ed25519
                keySize:
                  description: "Bits: 2048 for rsa and 256 for ecdsa, unless set."
                  type: integer
                comment:
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vaultdynamicsecrets.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: VaultDynamicSecret
    listKind: VaultDynamicSecretList
    plural: vaultdynamicsecrets
    singular: vaultdynamicsecret
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - provider
                - path
              properties:
                provider:
                  type: object
                  required:
                    - server
                  properties:
                    server:
                      type: string
                      description: Such as https://vault.example.com:8200.
                    path:
                      description: Where the KV engine is mounted.
                      type: string
                    version:
                      default: v2
                      description: The KV engine's version.
                      type: string
                      enum:
                        - v1
                        - v2
                    namespace:
                      type: string
                    auth:
                      description: The first method that is set is used.
                      type: object
                      properties:
                        namespace:
                          description: The Vault namespace to log in to, when it is not the store's.
                          type: string
                        tokenSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        appRole:
                          type: object
                          required:
                            - secretRef
                          properties:
                            path:
                              default: approle
                              type: string
                            roleId:
                              type: string
                            roleRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        kubernetes:
                          description: With neither reference, the operator's own token is used, where that is allowed.
                          type: object
                          required:
                            - role
                          properties:
                            mountPath:
                              default: kubernetes
                              type: string
                            role:
                              type: string
                            serviceAccountRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        ldap:
                          type: object
                          required:
                            - username
                          properties:
                            path:
                              default: ldap
                              type: string
                            username:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        userPass:
                          type: object
                          required:
                            - username
                          properties:
                            path:
                              default: userpass
                              type: string
                            username:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        jwt:
                          type: object
                          properties:
                            path:
                              default: jwt
                              type: string
                            role:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            kubernetesServiceAccountToken:
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                                expirationSeconds:
                                  type: integer
                        cert:
                          type: object
                          properties:
                            path:
                              default: cert
                              type: string
                            vaultRole:
                              type: string
                            clientCert:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            secretRef:
                              description: The private key.
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        iam:
                          description: With neither jwt nor secretRef, the operator's own AWS credentials are used.
                          type: object
                          required:
                            - vaultRole
                          properties:
                            vaultRole:
                              type: string
                            path:
                              description: Where the method is mounted. By default, aws.
                              type: string
                            region:
                              description: The region of the STS endpoint that Vault asks. By default, us-east-1.
                              type: string
                            role:
                              description: A role to assume with the credentials.
                              type: string
                            externalID:
                              type: string
                            vaultAwsIamServerID:
                              description: The method's iam_server_id_header_value.
                              type: string
                            jwt:
                              type: object
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                            secretRef:
                              type: object
                              properties:
                                accessKeyIDSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                sessionTokenSecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                        gcp:
                          description: With neither secretRef nor workloadIdentity, the operator's instance logs in.
                          type: object
                          required:
                            - role
                          properties:
                            secretRef:
                              description: A service account's JSON key.
                              type: object
                              properties:
                                secretAccessKeySecretRef:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    key:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                            workloadIdentity:
                              description: For a ServiceAccount of a GKE cluster.
                              type: object
                              required:
                                - serviceAccountRef
                              properties:
                                serviceAccountRef:
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      type: string
                                    namespace:
                                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                      type: string
                                    audiences:
                                      type: array
                                      items:
                                        type: string
                                clusterProjectID:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterLocation:
                                  description: By default, the metadata server is asked.
                                  type: string
                                clusterName:
                                  description: By default, the metadata server is asked.
                                  type: string
                            role:
                              type: string
                            path:
                              default: gcp
                              type: string
                            serviceAccountRef:
                              description: Has no effect. Use workloadIdentity.
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                                audiences:
                                  type: array
                                  items:
                                    type: string
                            projectID:
                              description: Has no effect.
                              type: string
                            location:
                              description: Has no effect.
                              type: string
                      x-kubernetes-preserve-unknown-fields: true
                    caBundle:
                      description: Base64 of the PEM certificates to trust, in place of the system's.
                      type: string
                    caProvider:
                      description: Where to read the certificates to trust, when caBundle is not set.
                      type: object
                      required:
                        - type
                        - name
                      properties:
                        type:
                          type: string
                          enum:
                            - Secret
                            - ConfigMap
                        name:
                          type: string
                        key:
                          type: string
                        namespace:
                          description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                          type: string
                    headers:
                      type: object
                      additionalProperties:
                        type: string
                    tls:
                      type: object
                      properties:
                        certSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        keySecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    readYourWrites:
                      type: boolean
                    forwardInconsistent:
                      type: boolean
                    checkAndSet:
                      description: KV v2 writes always use it.
                      type: object
                      properties:
                        required:
                          type: boolean
                path:
                  type: string
                  description: The path in Vault's HTTP API, such as database/creds/app.
                method:
                  description: GET, LIST, DELETE, or any other word for a write.
                  type: string
                parameters:
                  description: The body of a write.
                  x-kubernetes-preserve-unknown-fields: true
                getParameters:
                  description: The query of a GET.
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      type: string
                resultType:
                  default: Data
                  type: string
                  enum:
                    - Data
                    - Auth
                    - Raw
                allowEmptyResponse:
                  default: false
                  type: boolean
                controller:
                  type: string
                retrySettings:
                  type: object
                  description: Retries of one request within a sync. A failed sync is always tried again.
                  properties:
                    maxRetries:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    retryInterval:
                      type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ecrauthorizationtokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: ECRAuthorizationToken
    listKind: ECRAuthorizationTokenList
    plural: ecrauthorizationtokens
    singular: ecrauthorizationtoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - region
              properties:
                region:
                  type: string
                role:
                  description: A role to assume with the credentials.
                  type: string
                auth:
                  description: Without it, the operator's own AWS credentials are used, where that is allowed.
                  type: object
                  properties:
                    jwt:
                      type: object
                      properties:
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                    secretRef:
                      type: object
                      properties:
                        accessKeyIDSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        secretAccessKeySecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        sessionTokenSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                scope:
                  description: Only private is supported.
                  type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stssessiontokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: STSSessionToken
    listKind: STSSessionTokenList
    plural: stssessiontokens
    singular: stssessiontoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - region
              properties:
                region:
                  type: string
                role:
                  description: Refused, since AWS gives a session token only for long-term keys.
                  type: string
                auth:
                  description: Without it, the operator's own AWS credentials are used, where that is allowed.
                  type: object
                  properties:
                    jwt:
                      type: object
                      properties:
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                    secretRef:
                      type: object
                      properties:
                        accessKeyIDSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        secretAccessKeySecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        sessionTokenSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                requestParameters:
                  type: object
                  properties:
                    sessionDuration:
                      description: In seconds.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                    serialNumber:
                      description: The user's MFA device.
                      type: string
                    tokenCode:
                      type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gcraccesstokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: GCRAccessToken
    listKind: GCRAccessTokenList
    plural: gcraccesstokens
    singular: gcraccesstoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - projectID
                - auth
              properties:
                projectID:
                  type: string
                  description: Has no effect.
                auth:
                  type: object
                  properties:
                    secretRef:
                      description: A service account's JSON key.
                      type: object
                      properties:
                        secretAccessKeySecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                    workloadIdentity:
                      description: For a ServiceAccount of a GKE cluster.
                      type: object
                      required:
                        - serviceAccountRef
                      properties:
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        clusterProjectID:
                          description: By default, the metadata server is asked.
                          type: string
                        clusterLocation:
                          description: By default, the metadata server is asked.
                          type: string
                        clusterName:
                          description: By default, the metadata server is asked.
                          type: string
                    workloadIdentityFederation:
                      type: object
                      properties:
                        audience:
                          description: The full name of the pool's provider.
                          type: string
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
                        awsSecurityCredentials:
                          type: object
                          required:
                            - region
                            - awsCredentialsSecretRef
                          properties:
                            region:
                              type: string
                            awsCredentialsSecretRef:
                              type: object
                              required:
                                - name
                              properties:
                                name:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                        credConfig:
                          description: An external_account file in a ConfigMap.
                          type: object
                          required:
                            - name
                            - key
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            key:
                              type: string
                        externalTokenEndpoint:
                          description: The URL that credConfig may take its token from.
                          type: string
                        gcpServiceAccountEmail:
                          description: A service account to impersonate.
                          type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: acraccesstokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: ACRAccessToken
    listKind: ACRAccessTokenList
    plural: acraccesstokens
    singular: acraccesstoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - registry
                - auth
              properties:
                registry:
                  type: string
                  description: Its host, such as shop.azurecr.io.
                tenantId:
                  type: string
                scope:
                  description: Narrows the token, as repository:shop/web:pull does.
                  type: string
                environmentType:
                  default: PublicCloud
                  type: string
                  enum:
                    - PublicCloud
                    - USGovernmentCloud
                    - ChinaCloud
                    - GermanCloud
                    - AzureStackCloud
                auth:
                  type: object
                  properties:
                    servicePrincipal:
                      type: object
                      required:
                        - secretRef
                      properties:
                        secretRef:
                          type: object
                          properties:
                            clientId:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                            clientSecret:
                              type: object
                              properties:
                                name:
                                  type: string
                                key:
                                  type: string
                                namespace:
                                  description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                                  type: string
                    managedIdentity:
                      type: object
                      properties:
                        identityId:
                          type: string
                    workloadIdentity:
                      type: object
                      properties:
                        serviceAccountRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                            audiences:
                              type: array
                              items:
                                type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: githubaccesstokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: GithubAccessToken
    listKind: GithubAccessTokenList
    plural: githubaccesstokens
    singular: githubaccesstoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - appID
                - installID
                - auth
              properties:
                appID:
                  type: string
                installID:
                  type: string
                url:
                  description: By default https://api.github.com.
                  type: string
                repositories:
                  description: By default all that the installation has.
                  type: array
                  items:
                    type: string
                permissions:
                  description: By default all that the installation has.
                  type: object
                  additionalProperties:
                    type: string
                auth:
                  type: object
                  required:
                    - privateKey
                  properties:
                    privateKey:
                      type: object
                      required:
                        - secretRef
                      properties:
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: quayaccesstokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: QuayAccessToken
    listKind: QuayAccessTokenList
    plural: quayaccesstokens
    singular: quayaccesstoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - robotAccount
                - serviceAccountRef
              properties:
                url:
                  description: By default quay.io.
                  type: string
                robotAccount:
                  type: string
                serviceAccountRef:
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                    namespace:
                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                      type: string
                    audiences:
                      type: array
                      items:
                        type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudsmithaccesstokens.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: CloudsmithAccessToken
    listKind: CloudsmithAccessTokenList
    plural: cloudsmithaccesstokens
    singular: cloudsmithaccesstoken
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - orgSlug
                - serviceSlug
                - serviceAccountRef
              properties:
                apiUrl:
                  description: By default https://api.cloudsmith.io.
                  type: string
                orgSlug:
                  type: string
                serviceSlug:
                  type: string
                serviceAccountRef:
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                    namespace:
                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                      type: string
                    audiences:
                      type: array
                      items:
                        type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: webhooks.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: Webhook
    listKind: WebhookList
    plural: webhooks
    singular: webhook
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - url
              properties:
                url:
                  type: string
                  description: A Go template, as are the headers' values and the body.
                method:
                  description: By default GET for a read, and POST for a push.
                  type: string
                headers:
                  type: object
                  additionalProperties:
                    type: string
                body:
                  type: string
                timeout:
                  description: "Has no effect: the operator's --store-timeout applies."
                  type: string
                result:
                  type: object
                  properties:
                    jsonPath:
                      description: Selects the value in a JSON reply.
                      type: string
                secrets:
                  description: "Secrets whose keys the templates may read. Each needs the label external-secrets.io/type: webhook."
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - secretRef
                    properties:
                      name:
                        type: string
                      secretRef:
                        type: object
                        properties:
                          name:
                            type: string
                          key:
                            type: string
                          namespace:
                            description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                            type: string
                caBundle:
                  description: Base64 of the PEM certificates to trust, in place of the system's.
                  type: string
                caProvider:
                  description: Where to read the certificates to trust, when caBundle is not set.
                  type: object
                  required:
                    - type
                    - name
                  properties:
                    type:
                      type: string
                      enum:
                        - Secret
                        - ConfigMap
                    name:
                      type: string
                    key:
                      type: string
                    namespace:
                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                      type: string
                auth:
                  description: Not supported.
                  type: object
                  properties:
                    ntlm:
                      type: object
                      required:
                        - usernameSecret
                        - passwordSecret
                      properties:
                        usernameSecret:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
                        passwordSecret:
                          type: object
                          properties:
                            name:
                              type: string
                            key:
                              type: string
                            namespace:
                              description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                              type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mfas.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: MFA
    listKind: MFAList
    plural: mfas
    singular: mfa
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - secret
              properties:
                secret:
                  type: object
                  description: The seed, in base32.
                  properties:
                    name:
                      type: string
                    key:
                      type: string
                    namespace:
                      description: For a ClusterSecretStore only. Without it, the namespace of the object that uses the store.
                      type: string
                length:
                  description: The number of digits. By default 6.
                  type: integer
                timePeriod:
                  description: The seconds for which a code is valid. By default 30.
                  type: integer
                algorithm:
                  description: "Has no effect: the hash is always SHA-1."
                  type: string
                when:
                  description: A fixed time, in place of the present.
                  type: string
                  format: date-time
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fakes.generators.external-secrets.io
  annotations:
    sealwright.dev/schema: Makes values for an ExternalSecret or a PushSecret.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: generators.external-secrets.io
  names:
    kind: Fake
    listKind: FakeList
    plural: fakes
    singular: fake
    categories:
      - external-secrets
      - external-secrets-generators
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Makes values for an ExternalSecret or a PushSecret.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                data:
                  description: The keys and their values.
                  type: object
                  additionalProperties:
                    type: string
                controller:
                  type: string
