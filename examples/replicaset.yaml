# A ReplicaSet keeps a number of pods running.
#
# Three pods run, one on each node: replicas of a set are spread by default. Delete one, and another
# takes its place. Then try:
#   pinnace scale rs web --replicas 6
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.27
