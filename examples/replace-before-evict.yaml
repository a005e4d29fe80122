# A single replica that survives a drain. In Kubernetes this budget would block the drain for ever. Here
# the eviction starts a replacement, and goes ahead when that is available.
#
#   kubectl drain ITS-NODE
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solo
  annotations:
    pinnace.dev/replace-before-evict: "true"
spec:
  replicas: 1
  selector:
    matchLabels: {app: solo}
  template:
    metadata:
      labels: {app: solo}
    spec:
      containers:
        - name: solo
          image: nginx:1.27
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: solo
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: solo}
