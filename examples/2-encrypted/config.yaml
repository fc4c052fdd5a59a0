apiVersion: k8s.amaiz.com/v1alpha1
kind: SecretEncryptionConfig
metadata:
  name: default
  namespace: kube-system
  annotations:
    sealwright.dev/allowed-namespaces: billing
providers:
  - name: primary
    curve25519:
      keyStore:
        name: default-keystore
