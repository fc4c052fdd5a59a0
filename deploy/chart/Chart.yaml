apiVersion: v2
name: sealwright
description: One Kubernetes operator for sealed, encrypted, mirrored and external Secrets
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [secrets, sealed-secrets, external-secrets, reflector, secreter]
