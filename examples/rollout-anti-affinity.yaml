# One pod on each of three nodes, and a rollout that may never be a pod short.
#
#   kubectl set image deployment/cache cache=nginx:1.28
#
# The term holds within each version, so a new pod may start beside an old one, and the rollout ends
# with one new pod on each node. Without matchLabelKeys the first new pod would be Pending for ever, and
# `pinnace explain deployment/cache` would say so.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels: {app: cache}
              topologyKey: kubernetes.io/hostname
              matchLabelKeys: [pod-template-hash]
      containers:
        - name: cache
          image: nginx:1.27
