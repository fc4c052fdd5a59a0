# Seal a password with the cluster's public key. What comes out is safe to commit.
kubectl create namespace shop
sealwright seal --name db -n shop --from-literal password=correct-horse -o yaml | kubectl apply -f -

# The operator opens it, and makes the Secret.
kubectl wait -n shop sealedsecret/db --for=condition=Ready --timeout=60s
kubectl get -n shop sealedsecret/db secret/db

# Try: kubectl delete -n shop secret db && kubectl get -n shop secret db
# Try: sealwright status -A
# Try: sealwright explain shop/db
# Try: sealwright seal --name api -n shop --from-literal token=hunter2 -o yaml
