# A crashed container is restarted in place, once.
apiVersion: pinnace.dev/v1
kind: Drill
always:
  - {of: deployment/web, minReady: 1, maxPods: 2, maxRestarts: 1}
steps:
  - crash: deployment/web
  - eventually:
      - {of: deployment/web, minReady: 2, minRestarts: 1}
    within: 20s
  - wait: 2s
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "pinnace.local/web:1"}]
