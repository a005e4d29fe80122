# Three pods that must share a node.
#
#   kubectl cordon THEIR-NODE
#   kubectl set image deployment/team team=nginx:1.28
#
# The term holds within each version, so the new pods need not join the old: they gather on another
# node. Without matchLabelKeys they would be tied to the cordoned one, and Pending.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: team
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: team}
  template:
    metadata:
      labels: {app: team}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: team}
              topologyKey: kubernetes.io/hostname
              matchLabelKeys: [pod-template-hash]
      containers:
        - name: team
          image: nginx:1.27
