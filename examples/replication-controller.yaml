# A ReplicationController is the ReplicaSet's older twin, with a selector of plain equalities.
#
# It has no selector here, so it takes its template's labels as one. Two pods run.
apiVersion: v1
kind: ReplicationController
metadata:
  name: legacy
spec:
  replicas: 2
  template:
    metadata:
      labels: {app: legacy}
    spec:
      containers:
        - name: legacy
          image: nginx:1.27
