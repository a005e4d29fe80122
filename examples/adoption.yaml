# A ReplicaSet adopts any pod that matches its selector and has no controller.
#
# It adopts "stray" and makes two more pods. It leaves "canary" alone, as the selector rules that
# one out. Relabel a pod, and the set releases it and makes another:
#   pinnace label pod stray tier=debug --overwrite
apiVersion: v1
kind: Pod
metadata:
  name: stray
  labels: {app: shop, tier: frontend}
spec:
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: canary
  labels: {app: shop, tier: frontend, canary: "true"}
spec:
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: shop
spec:
  replicas: 3
  selector:
    matchExpressions:
      - {key: app, operator: Exists}
      - {key: tier, operator: In, values: [frontend, backend]}
      - {key: stage, operator: NotIn, values: [test]}
      - {key: canary, operator: DoesNotExist}
  template:
    metadata:
      labels: {app: shop, tier: frontend}
    spec:
      containers:
        - name: shop
          image: nginx:1.27
