# For the cluster of two-profiles.yaml. These pods say nothing of disks, yet all three land on one of
# the nodes labelled disk=ssd, and wait if there is none.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: cache
spec:
  replicas: 3
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      schedulerName: ssd-only
      containers:
        - name: cache
          image: redis:7
          resources:
            requests: {cpu: "1", memory: 4Gi}
