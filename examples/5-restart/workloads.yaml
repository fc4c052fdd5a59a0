apiVersion: apps/v1
kind: Deployment
metadata:
  name: invoices
  namespace: payments
  annotations:
    reloader.stakater.com/auto: "true"
spec:
  replicas: 2
  selector:
    matchLabels: { app: invoices }
  template:
    metadata:
      labels: { app: invoices }
    spec:
      containers:
        - name: main
          image: example/invoices
          envFrom:
            - secretRef: { name: api-key }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: exports
  namespace: reports
  annotations:
    reloader.stakater.com/auto: "true"
spec:
  replicas: 2
  selector:
    matchLabels: { app: exports }
  template:
    metadata:
      labels: { app: exports }
    spec:
      containers:
        - name: main
          image: example/exports
          envFrom:
            - secretRef: { name: api-key }
