# A drain takes one pod at a time, as the budget demands.
apiVersion: pinnace.dev/v1
kind: Drill
always:
  - {of: deployment/web, minReady: 5}
steps:
  - drain: node/node-1
  - eventually:
      - {of: deployment/web, settled: true}
    within: 20s
  - uncordon: node/node-1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 6
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "pinnace.local/web:1"}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: web}
