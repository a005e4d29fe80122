# Required anti-affinity: no two of these pods share a node.
#
# On three nodes, three pods run and the fourth is Pending. `pinnace describe pod` says why. It runs
# as soon as there is room:
#   pinnace node add
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: db
spec:
  replicas: 4
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: db}
              topologyKey: kubernetes.io/hostname
      containers:
        - name: db
          image: nginx:1.27
