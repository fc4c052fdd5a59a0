apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - chart/definitions/sealed.yaml
  - chart/definitions/encrypted.yaml
  - chart/definitions/external.yaml
  - operator.yaml
