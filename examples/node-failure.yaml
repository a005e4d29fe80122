# When a node dies, a ReplicaSet's pods are made again elsewhere. A bare pod is not.
#
#   pinnace node stop node-1
#
# About six seconds later three "worker" pods run on the other nodes, "bare" has been evicted for
# good, and "patient" is still there, as it tolerates an unreachable node for an hour.
#
#   pinnace node start node-1
#
# "patient" is Ready again.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: worker
spec:
  replicas: 3
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: worker
          image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: bare
spec:
  nodeName: node-1
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: patient
spec:
  nodeName: node-1
  tolerations:
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 3600
  containers:
    - name: app
      image: nginx:1.27
