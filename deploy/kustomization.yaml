# Made by `npm run generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - chart/definitions/encrypted.yaml
  - chart/definitions/external.yaml
  - chart/definitions/sealed.yaml
  - operator.yaml
