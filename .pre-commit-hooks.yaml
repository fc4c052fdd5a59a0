- id: sealwright-check
  name: sealwright check
  description: Finds plaintext Secrets, damaged or moved SealedSecrets, and invalid ExternalSecrets.
  language: node
  entry: sealwright check
  files: \.(ya?ml|json)$
