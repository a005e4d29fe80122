# Requests and host ports limit what shares a node.
#
# A node has 8 CPUs, so it holds one "heavy" pod; and it has only one port 8080 for "edge". Of each
# set, three pods run and the fourth is Pending.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: heavy
spec:
  replicas: 4
  selector:
    matchLabels: {app: heavy}
  template:
    metadata:
      labels: {app: heavy}
    spec:
      containers:
        - name: heavy
          image: nginx:1.27
          resources:
            requests: {cpu: 5, memory: 1Gi}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: edge
spec:
  replicas: 4
  selector:
    matchLabels: {app: edge}
  template:
    metadata:
      labels: {app: edge}
    spec:
      containers:
        - name: edge
          image: nginx:1.27
          ports:
            - {containerPort: 80, hostPort: 8080}
