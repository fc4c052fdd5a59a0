# Give a namespace a Vault store, with a token that may read and create under secret/dev-1.
kubectl create namespace dev-1
vault policy write dev-1 policy.hcl
vault token create -policy=dev-1 -field=token | kubectl create secret generic vault-token -n dev-1 --from-file=token=/dev/stdin
sed "s|VAULT_ADDR|$VAULT_ADDR|" store.yaml | kubectl apply -f -

# Vault has no postgres password. The annotation create: "true" has one made there, and the Secret filled from it.
kubectl apply -f postgres.yaml
kubectl wait -n dev-1 externalsecret/postgres --for=condition=Ready --timeout=60s
kubectl get -n dev-1 externalsecret/postgres secret/postgres
vault kv list secret/dev-1

# Try: vault kv get secret/dev-1/postgres
# Try: kubectl describe -n dev-1 externalsecret postgres
