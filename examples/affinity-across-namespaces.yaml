# A term looks only in its pod's own namespace, unless it names or selects others.
#
# "by-name" and "by-label" find the database in "data", and run on node-3 with it. "local" looks
# only in "default", and stays Pending.
apiVersion: v1
kind: Namespace
metadata:
  name: data
  labels: {team: storage}
---
apiVersion: v1
kind: Pod
metadata:
  name: database
  namespace: data
  labels: {app: database}
spec:
  nodeName: node-3
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: by-name
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {app: database}
          topologyKey: kubernetes.io/hostname
          namespaces: [data]
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: by-label
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {app: database}
          topologyKey: kubernetes.io/hostname
          namespaceSelector:
            matchLabels: {team: storage}
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: local
spec:
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector:
            matchLabels: {app: database}
          topologyKey: kubernetes.io/hostname
  containers:
    - name: app
      image: nginx:1.27
