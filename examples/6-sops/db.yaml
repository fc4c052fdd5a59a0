apiVersion: isindir.github.com/v1alpha3
kind: SopsSecret
metadata:
  name: db
  namespace: orders
spec:
  secretTemplates:
    - name: db
      stringData:
        user: orders
        password: correct-horse
