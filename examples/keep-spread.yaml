# Six pods over three zones. Scaled to three, they are one in each zone: the annotation makes scale-down
# heed the spread constraints, which Kubernetes uses only to place pods.
#
#   pinnace scale deployment even --replicas 3
apiVersion: apps/v1
kind: Deployment
metadata:
  name: even
  annotations:
    pinnace.dev/keep-spread: "true"
spec:
  replicas: 6
  selector:
    matchLabels: {app: even}
  template:
    metadata:
      labels: {app: even}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: even}
      containers:
        - name: even
          image: nginx:1.27
