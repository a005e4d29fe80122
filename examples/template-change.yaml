# Changing a template does not touch the pods that are running.
#
# Change the image below and apply the file again: both pods keep the old one. Scale up, and the new
# pod has the new one. Scale down again, and a pod that you have marked as cheap goes first: give it
# the annotation controller.kubernetes.io/pod-deletion-cost: "-1".
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: nginx:1.27
