# A nodeSelector keeps pods on nodes that have the given labels.
#
# Both pods are Pending until a node has the label, and then they run on it:
#   pinnace label node node-2 disk=ssd
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: store
spec:
  replicas: 2
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      nodeSelector: {disk: ssd}
      containers:
        - name: store
          image: nginx:1.27
