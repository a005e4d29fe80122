# A pod counts as available only once it has been Ready for minReadySeconds.
#
# Both pods are Ready at once, and the set's status.availableReplicas follows three seconds later.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: steady
spec:
  replicas: 2
  minReadySeconds: 3
  selector:
    matchLabels: {app: steady}
  template:
    metadata:
      labels: {app: steady}
    spec:
      containers:
        - name: steady
          image: nginx:1.27
