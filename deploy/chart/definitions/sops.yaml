# Made by `npm run generate`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sopssecrets.isindir.github.com
  annotations:
    sealwright.dev/schema: Secrets that are encrypted with SOPS, safe to keep in Git.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: isindir.github.com
  names:
    kind: SopsSecret
    listKind: SopsSecretList
    plural: sopssecrets
    singular: sopssecret
    shortNames:
      - sops
  scope: Namespaced
  versions:
    - name: v1alpha3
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
        - name: Status
          type: string
          jsonPath: .status.message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Secrets that are encrypted with SOPS, safe to keep in Git.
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
                - secretTemplates
              properties:
                secretTemplates:
                  minItems: 1
                  type: array
                  description: One for each Secret.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The Secret's name, in the SopsSecret's namespace.
                      type:
                        description: The Secret's type; by default Opaque. Changing it recreates the Secret.
                        type: string
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                      stringData:
                        description: Values as text.
                        type: object
                        additionalProperties:
                          type: string
                      data:
                        description: Values in base64. One here wins over one of the same key in stringData.
                        type: object
                        additionalProperties:
                          type: string
                suspend:
                  description: While true, nothing is written.
                  type: boolean
                enforceOwnership:
                  description: Takes over existing Secrets that no other controller holds.
                  type: boolean
            sops:
              description: "Written by sops: the data key, wrapped for each recipient."
              type: object
              properties:
                age:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      recipient:
                        type: string
                kms:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      arn:
                        type: string
                      role:
                        type: string
                      aws_profile:
                        type: string
                      created_at:
                        type: string
                gcp_kms:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      resource_id:
                        type: string
                      created_at:
                        type: string
                azure_kv:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      vault_url:
                        type: string
                      name:
                        type: string
                      version:
                        type: string
                      created_at:
                        type: string
                hc_vault:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      vault_address:
                        type: string
                      engine_path:
                        type: string
                      key_name:
                        type: string
                      created_at:
                        type: string
                pgp:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      fp:
                        type: string
                      created_at:
                        type: string
                encrypted_suffix:
                  type: string
                encrypted_regex:
                  type: string
                mac:
                  type: string
                mac_only_encrypted:
                  type: boolean
                lastmodified:
                  type: string
                version:
                  type: string
            status:
              type: object
              properties:
                message:
                  description: '"Healthy", "Reconciliation is suspended", or what is wrong.'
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
    - name: v1alpha2
      served: true
      storage: false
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
        - name: Status
          type: string
          jsonPath: .status.message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Secrets that are encrypted with SOPS, safe to keep in Git.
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
                - secretTemplates
              properties:
                secretTemplates:
                  minItems: 1
                  type: array
                  description: One for each Secret.
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The Secret's name, in the SopsSecret's namespace.
                      type:
                        description: The Secret's type; by default Opaque. Changing it recreates the Secret.
                        type: string
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                      stringData:
                        description: Values as text.
                        type: object
                        additionalProperties:
                          type: string
                      data:
                        description: Values in base64. One here wins over one of the same key in stringData.
                        type: object
                        additionalProperties:
                          type: string
                suspend:
                  description: While true, nothing is written.
                  type: boolean
                enforceOwnership:
                  description: Takes over existing Secrets that no other controller holds.
                  type: boolean
            sops:
              description: "Written by sops: the data key, wrapped for each recipient."
              type: object
              properties:
                age:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      recipient:
                        type: string
                kms:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      arn:
                        type: string
                      role:
                        type: string
                      aws_profile:
                        type: string
                      created_at:
                        type: string
                gcp_kms:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      resource_id:
                        type: string
                      created_at:
                        type: string
                azure_kv:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      vault_url:
                        type: string
                      name:
                        type: string
                      version:
                        type: string
                      created_at:
                        type: string
                hc_vault:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      vault_address:
                        type: string
                      engine_path:
                        type: string
                      key_name:
                        type: string
                      created_at:
                        type: string
                pgp:
                  type: array
                  items:
                    type: object
                    properties:
                      enc:
                        type: string
                      fp:
                        type: string
                      created_at:
                        type: string
                encrypted_suffix:
                  type: string
                encrypted_regex:
                  type: string
                mac:
                  type: string
                mac_only_encrypted:
                  type: boolean
                lastmodified:
                  type: string
                version:
                  type: string
            status:
              type: object
              properties:
                message:
                  description: '"Healthy", "Reconciliation is suspended", or what is wrong.'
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
