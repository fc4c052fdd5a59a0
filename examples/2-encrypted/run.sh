# Declare a key. The operator makes it, and publishes the public half in the config's status.
kubectl apply -f config.yaml
kubectl wait -n kube-system secretencryptionconfig/default --for=condition=Ready --timeout=60s
config=$(kubectl get -n kube-system secretencryptionconfig/default -o yaml)

# Encrypt a Secret for that key. What comes out is safe to commit.
kubectl create namespace billing
kubectl create secret generic api -n billing --from-literal token=correct-horse --dry-run=client -o yaml |
  sealwright encrypt -c <(echo "$config") -f - | kubectl apply -f -

kubectl wait -n billing encryptedsecret/api --for=condition=Ready --timeout=60s
kubectl get -n billing encryptedsecret/api secret/api

# Try: kubectl get -n billing encryptedsecret/api -o yaml
