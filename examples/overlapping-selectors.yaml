# Two controllers whose selectors overlap do not fight: each counts only the pods that it owns.
#
# Five pods run, two of "blue" and three of "green", although all have the label app=site.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: blue
spec:
  replicas: 2
  selector:
    matchLabels: {app: site}
  template:
    metadata:
      labels: {app: site}
    spec:
      containers:
        - name: site
          image: nginx:1.27
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: green
spec:
  replicas: 3
  selector:
    matchLabels: {app: site}
  template:
    metadata:
      labels: {app: site}
    spec:
      containers:
        - name: site
          image: nginx:1.27
