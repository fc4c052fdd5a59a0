- id: sealwright-check
  name: sealwright check
  description: Finds plaintext Secrets, damaged or moved SealedSecrets, invalid ExternalSecrets, and faulty SOPS files.
  language: node
  entry: sealwright check
  files: (\.(ya?ml|json|agekey)|\bage\.(key|txt)|\bkeys?\.txt)$
