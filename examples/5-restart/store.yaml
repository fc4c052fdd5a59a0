apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  name: vault
  namespace: payments
spec:
  provider:
    vault:
      server: VAULT_ADDR
      path: secret
      version: v2
      auth:
        tokenSecretRef:
          name: vault-token
          key: token
