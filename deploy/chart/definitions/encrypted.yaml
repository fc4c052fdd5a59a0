# Made by `npm run generate`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: encryptedsecrets.k8s.amaiz.com
  annotations:
    sealwright.dev/schema: A Secret encrypted for a SecretEncryptionConfig, safe to keep in Git.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: k8s.amaiz.com
  names:
    kind: EncryptedSecret
    listKind: EncryptedSecretList
    plural: encryptedsecrets
    singular: encryptedsecret
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Decrypted
          type: boolean
          jsonPath: .status.decrypted
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - encryptionConfigRef
          description: A Secret encrypted for a SecretEncryptionConfig, safe to keep in Git.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            encryptionConfigRef:
              type: object
              required:
                - name
              description: A SecretEncryptionConfig in the operator's namespace.
              properties:
                name:
                  type: string
                  minLength: 1
            data:
              description: One ciphertext for each key of the Secret.
              type: object
              additionalProperties:
                type: string
                format: byte
            type:
              description: The Secret's type. Changing it recreates the Secret.
              type: string
            status:
              type: object
              properties:
                decrypted:
                  description: True when the Secret holds every value. Absent otherwise.
                  type: boolean
                failedToDecrypt:
                  description: Why each failed value did not open.
                  type: object
                  additionalProperties:
                    type: string
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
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
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: secretencryptionconfigs.k8s.amaiz.com
  annotations:
    sealwright.dev/schema: The keys that EncryptedSecrets use.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: k8s.amaiz.com
  names:
    kind: SecretEncryptionConfig
    listKind: SecretEncryptionConfigList
    plural: secretencryptionconfigs
    singular: secretencryptionconfig
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - providers
          description: The keys that EncryptedSecrets use.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            providers:
              minItems: 1
              type: array
              description: The first encrypts, and all decrypt. Each has exactly one of curve25519, gcpkms and awskms.
              items:
                type: object
                required:
                  - name
                properties:
                  name:
                    type: string
                    minLength: 1
                    description: For messages. It plays no part in decryption.
                  curve25519:
                    type: object
                    required:
                      - keyStore
                    properties:
                      keyStore:
                        type: object
                        required:
                          - name
                        description: The Secret that holds the keys. It is made for a new first provider.
                        properties:
                          name:
                            type: string
                            minLength: 1
                      rotationSchedule:
                        description: Has no effect.
                        type: string
                  gcpkms:
                    type: object
                    required:
                      - projectID
                      - locationID
                      - keyRingID
                      - cryptoKeyID
                    properties:
                      projectID:
                        type: string
                        pattern: ^[a-z][a-z0-9-]*$
                      locationID:
                        type: string
                        pattern: ^[\w-]{1,63}$
                      keyRingID:
                        type: string
                        pattern: ^[\w-]{1,63}$
                      cryptoKeyID:
                        type: string
                        pattern: ^[\w-]{1,63}$
                      cryptoKeyVersion:
                        description: Set for an asymmetric key, and absent for a symmetric one.
                        type: integer
                        minimum: 0
                      credentials:
                        description: Google credential files. Each is tried in turn. With none, the operator's own cloud identity is used.
                        type: array
                        items:
                          type: object
                          required:
                            - secretKeyRef
                          properties:
                            secretKeyRef:
                              type: object
                              required:
                                - name
                                - key
                              properties:
                                name:
                                  type: string
                                  minLength: 1
                                key:
                                  type: string
                                  minLength: 1
                  awskms:
                    type: object
                    required:
                      - keyID
                    properties:
                      keyID:
                        type: string
                        minLength: 1
                        description: The key's ID, alias or ARN.
                      region:
                        description: Needed unless keyID is an ARN.
                        type: string
                      credentials:
                        description: Access keys. Each is tried in turn. With none, the operator's own cloud identity is used.
                        type: array
                        items:
                          type: object
                          required:
                            - accessKeyID
                            - secretAccessKey
                          properties:
                            accessKeyID:
                              type: object
                              required:
                                - secretKeyRef
                              properties:
                                secretKeyRef:
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                    key:
                                      type: string
                                      minLength: 1
                            secretAccessKey:
                              type: object
                              required:
                                - secretKeyRef
                              properties:
                                secretKeyRef:
                                  type: object
                                  required:
                                    - name
                                    - key
                                  properties:
                                    name:
                                      type: string
                                      minLength: 1
                                    key:
                                      type: string
                                      minLength: 1
            status:
              type: object
              properties:
                publicKey:
                  description: What `sealwright encrypt` needs, if the first provider has one.
                  type: string
                publishedKeyStores:
                  description: Key stores that must never be made afresh.
                  type: array
                  items:
                    type: string
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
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
              default:
                observedGeneration: -1
