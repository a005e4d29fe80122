# A StatefulSet's pod may still run on a silent node, so it is replaced only when that is back.
apiVersion: pinnace.dev/v1
kind: Drill
steps:
  - pause: node/node-1
  - eventually:
      - {of: statefulset/db, maxPods: 0}
    within: 15s
  - always:
      - {of: statefulset/db, maxPods: 0}
    for: 2s
  - heal: node/node-1
  - eventually:
      - {of: statefulset/db, settled: true}
    within: 20s
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      terminationGracePeriodSeconds: 1
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers: [{name: app, image: "pinnace.local/web:1"}]
