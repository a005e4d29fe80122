# Preferences are weighed, and never leave a pod Pending.
#
# "friend" would like to be in the zone of "anchor", and runs on node-1 with it. The four "loner"
# pods would like a node each: they use all three, and the fourth shares one.
apiVersion: v1
kind: Pod
metadata:
  name: anchor
  labels: {app: anchor}
spec:
  nodeName: node-1
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: friend
spec:
  affinity:
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            labelSelector:
              matchLabels: {app: anchor}
            topologyKey: topology.kubernetes.io/zone
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: loner
spec:
  replicas: 4
  selector:
    matchLabels: {app: loner}
  template:
    metadata:
      labels: {app: loner}
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels: {app: loner}
                topologyKey: kubernetes.io/hostname
      containers:
        - name: loner
          image: nginx:1.27
