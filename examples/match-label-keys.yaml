# matchLabelKeys narrows a term to the pods that have the same value of a label as this one.
#
# Each release keeps its own pods apart and ignores the other's, so all six run, with one of each
# release on every node. Without matchLabelKeys, three would be Pending.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: queue-v1
spec:
  replicas: 3
  selector:
    matchLabels: {app: queue, release: v1}
  template:
    metadata:
      labels: {app: queue, release: v1}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: queue}
              topologyKey: kubernetes.io/hostname
              matchLabelKeys: [release]
      containers:
        - name: queue
          image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: queue-v2
spec:
  replicas: 3
  selector:
    matchLabels: {app: queue, release: v2}
  template:
    metadata:
      labels: {app: queue, release: v2}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: queue}
              topologyKey: kubernetes.io/hostname
              matchLabelKeys: [release]
      containers:
        - name: queue
          image: nginx:1.27
