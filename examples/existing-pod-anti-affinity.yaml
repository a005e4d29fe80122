# A running pod's anti-affinity also binds the pods that come later.
#
# "noisy" has no rule of its own, yet none of its four pods lands on node-1, because "quiet" is
# there and forbids it.
apiVersion: v1
kind: Pod
metadata:
  name: quiet
spec:
  nodeName: node-1
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {app: noisy}
          topologyKey: kubernetes.io/hostname
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: noisy
spec:
  replicas: 4
  selector:
    matchLabels: {app: noisy}
  template:
    metadata:
      labels: {app: noisy}
    spec:
      containers:
        - name: noisy
          image: nginx:1.27
