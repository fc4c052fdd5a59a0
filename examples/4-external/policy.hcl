path "secret/data/dev-1/*" {
  capabilities = ["read", "create", "update"]
}
