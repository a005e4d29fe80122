# Three batch pods fill the three nodes. Then `pinnace scale rs urgent --replicas 1` asks for a pod of
# higher priority: one batch pod is preempted, and its replacement waits.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: urgent
value: 1000
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: batch
spec:
  replicas: 3
  selector:
    matchLabels: {app: batch}
  template:
    metadata:
      labels: {app: batch}
    spec:
      containers:
        - name: work
          image: busybox
          resources:
            requests: {cpu: "6"}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: urgent
spec:
  replicas: 0
  selector:
    matchLabels: {app: urgent}
  template:
    metadata:
      labels: {app: urgent}
    spec:
      priorityClassName: urgent
      containers:
        - name: work
          image: busybox
          resources:
            requests: {cpu: "4"}
