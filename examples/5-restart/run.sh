# Vault has an API key. An ExternalSecret brings it into one namespace, and a mirror into a second.
kubectl create namespace payments
kubectl create namespace reports
vault kv put -field=version secret/payments/api key=first; echo
echo 'path "secret/data/payments/*" { capabilities = ["read"] }' | vault policy write payments -
vault token create -policy=payments -field=token | kubectl create secret generic vault-token -n payments --from-file=token=/dev/stdin
sed "s|VAULT_ADDR|$VAULT_ADDR|" store.yaml | kubectl apply -f - -f api-key.yaml
kubectl wait -n reports secret/api-key --for=create --timeout=60s

# A Deployment in each namespace uses it, and has Reloader's annotation. Their Pods only pretend to run here.
kubectl apply -f workloads.yaml
kubectl wait -f workloads.yaml --for=condition=Available --timeout=60s
kubectl wait -f workloads.yaml --for='jsonpath={.metadata.annotations.sealwright\.dev/baseline}' --timeout=60s

# The key changes in Vault. The Secret and its mirror follow, and the Deployments roll one after the other.
vault kv put -field=version secret/payments/api key=second; echo
kubectl wait -f workloads.yaml --for='jsonpath={.spec.template.metadata.annotations.sealwright\.dev/restart}' --timeout=60s
until [ "$(kubectl get events -A --field-selector=reason=RestartFinished -o name | wc -l)" -ge 2 ]; do sleep 0.5; done
kubectl get events -A --field-selector=source=sealwright,involvedObject.kind=Deployment --sort-by=.metadata.resourceVersion
sealwright explain payments/api-key

# Try: vault kv put secret/payments/api key=third
# Try: sealwright status -A --unused
