# An outage longer than the nodes' grace costs no pod, whether the api-server dies or hangs.
apiVersion: pinnace.dev/v1
kind: Drill
always:
  - {of: deployment/web, minReady: 3, maxPods: 3, maxRestarts: 0}
steps:
  - kill: api-server
  - wait: 7s
  - start: api-server
  - wait: 2s
  - pause: api-server
  - wait: 7s
  - heal: api-server
  - wait: 5s
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "pinnace.local/web:1"}]
