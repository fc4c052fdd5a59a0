# One pull Secret, copied to every team's namespace, and into a placeholder in "ci".
for name in platform ci team-a; do kubectl create namespace $name; done
kubectl apply -f mirrors.yaml

# The placeholder is made again with its source's type, and both mirrors are filled.
kubectl wait -n team-a secret/registry --for=create --timeout=60s
for _ in {1..300}; do kubectl get -n ci secret/pull 2>/dev/null | grep dockerconfigjson >/dev/null && break; sleep 0.2; done
kubectl wait -n ci secret/pull --for=jsonpath={.type}=kubernetes.io/dockerconfigjson --timeout=60s
kubectl get secrets -A --field-selector type=kubernetes.io/dockerconfigjson

# Try: kubectl create namespace team-b && kubectl get -n team-b secrets
