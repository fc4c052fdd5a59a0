apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: platform
  annotations:
    reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
    reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: "team-.*,ci"
    reflector.v1.k8s.emberstack.com/reflection-auto-enabled: "true"
    reflector.v1.k8s.emberstack.com/reflection-auto-namespaces: "team-.*"
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{"auths":{"registry.example.com":{"username":"robot","password":"made-up"}}}'
---
# A placeholder asks for a mirror by hand. It needs no type and no data.
apiVersion: v1
kind: Secret
metadata:
  name: pull
  namespace: ci
  annotations:
    reflector.v1.k8s.emberstack.com/reflects: platform/registry
