# Required pod affinity: the "reader" pods must share a zone with a cache.
#
# The cache is on node-2, so all three run there.
apiVersion: v1
kind: Pod
metadata:
  name: cache
  labels: {app: cache}
spec:
  nodeSelector: {kubernetes.io/hostname: node-2}
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: reader
spec:
  replicas: 3
  selector:
    matchLabels: {app: reader}
  template:
    metadata:
      labels: {app: reader}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: cache}
              topologyKey: topology.kubernetes.io/zone
      containers:
        - name: reader
          image: nginx:1.27
