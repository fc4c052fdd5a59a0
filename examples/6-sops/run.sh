# Encrypt a SopsSecret with sops, for the operator's age key. What comes out is safe to commit.
kubectl create namespace orders
file=$(mktemp -d "$HOME/sops-XXXXXX")/db.sops.yaml
sops encrypt --age "$SOPS_AGE_RECIPIENTS" --encrypted-suffix Templates db.yaml > "$file"

# Change one value in place. With the key at hand, check also verifies the file's MAC.
printf battery-staple | sealwright set "$file" password
sealwright check "$file"

kubectl apply -f "$file"
kubectl wait -n orders sopssecret/db --for=condition=Ready --timeout=60s
kubectl get -n orders sopssecret/db secret/db

# Try: sealwright explain orders/db
