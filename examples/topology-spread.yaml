# Six pods, two in each of the three zones. Should a zone's nodes die, nodeTaintsPolicy lets the other
# zones take its pods; without it the dead zone would count as empty, and they would stay Pending.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: spread
spec:
  replicas: 6
  selector:
    matchLabels: {app: spread}
  template:
    metadata:
      labels: {app: spread}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: {app: spread}
      containers:
        - name: web
          image: nginx
