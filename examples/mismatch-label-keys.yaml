# mismatchLabelKeys narrows a term to the pods that have another value of a label than this one.
#
# A tenant's pods stay together, and away from every other tenant's: "red" has one node to itself,
# and "blue" another.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: red
spec:
  replicas: 2
  selector:
    matchLabels: {app: red}
  template:
    metadata:
      labels: {app: red, tenant: red}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {}
              matchLabelKeys: [tenant]
              topologyKey: kubernetes.io/hostname
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchExpressions:
                  - {key: tenant, operator: Exists}
              mismatchLabelKeys: [tenant]
              topologyKey: kubernetes.io/hostname
      containers:
        - name: red
          image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: blue
spec:
  replicas: 2
  selector:
    matchLabels: {app: blue}
  template:
    metadata:
      labels: {app: blue, tenant: blue}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {}
              matchLabelKeys: [tenant]
              topologyKey: kubernetes.io/hostname
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchExpressions:
                  - {key: tenant, operator: Exists}
              mismatchLabelKeys: [tenant]
              topologyKey: kubernetes.io/hostname
      containers:
        - name: blue
          image: nginx:1.27
