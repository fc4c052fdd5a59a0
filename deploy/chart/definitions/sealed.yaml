# Made by `npm run generate`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sealedsecrets.bitnami.com
  annotations:
    sealwright.dev/schema: A Secret in encrypted form, safe to keep in Git.
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: bitnami.com
  names:
    kind: SealedSecret
    listKind: SealedSecretList
    plural: sealedsecrets
    singular: sealedsecret
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          type: string
          jsonPath: .status.conditions[0].message
        - name: Synced
          type: string
          jsonPath: .status.conditions[0].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: A Secret in encrypted form, safe to keep in Git.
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
                encryptedData:
                  description: One ciphertext for each key of the Secret.
                  type: object
                  additionalProperties:
                    type: string
                data:
                  description: "Deprecated: a whole Secret as one ciphertext. Not allowed beside encryptedData."
                  type: string
                template:
                  description: What the Secret has apart from the decrypted values.
                  type: object
                  properties:
                    metadata:
                      description: Labels, annotations and finalizers for the Secret. Its name and namespace are always the SealedSecret's.
                      nullable: true
                      type: object
                      properties:
                        name:
                          type: string
                        namespace:
                          type: string
                        labels:
                          nullable: true
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          nullable: true
                          type: object
                          additionalProperties:
                            type: string
                        finalizers:
                          nullable: true
                          type: array
                          items:
                            type: string
                      x-kubernetes-preserve-unknown-fields: true
                    type:
                      description: The Secret's type. Changing it recreates the Secret.
                      type: string
                    immutable:
                      description: Makes the Secret immutable.
                      type: boolean
                    data:
                      description: Further keys, each a Go template over the decrypted values. A null keeps that key out of the Secret.
                      nullable: true
                      type: object
                      additionalProperties:
                        nullable: true
                        type: string
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that the conditions are about.
                  type: integer
                  format: int64
                conditions:
                  description: Synced, then Ready, which always agree. Patching is there while the Secret is someone else's.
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
                      lastUpdateTime:
                        type: string
                        format: date-time
                      lastTransitionTime:
                        type: string
                        format: date-time
              default:
                observedGeneration: -1
