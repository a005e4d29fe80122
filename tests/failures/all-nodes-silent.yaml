# When every node falls silent the fault is more likely the network's, so nothing is evicted.
apiVersion: pinnace.dev/v1
kind: Drill
always:
  - {of: pod/db-0, phase: Running}
  - {of: pod/db-1, phase: Running}
steps:
  - partition: zone/zone-a
  - partition: zone/zone-b
  - partition: zone/zone-c
  - wait: 8s
  - heal: all
  - eventually:
      - {of: statefulset/db, settled: true}
    within: 10s
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "pinnace.local/web:1"}]
