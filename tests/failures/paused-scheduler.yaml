# Pods wait while the scheduler hangs, and are placed when it wakes.
apiVersion: pinnace.dev/v1
kind: Drill
steps:
  - pause: scheduler
  - delete: pods
    selector: app=web
  - eventually:
      - {selector: app=web, phase: Pending}
    within: 5s
  - always:
      - {selector: app=web, phase: Pending}
    for: 1s
  - heal: scheduler
  - eventually:
      - {of: deployment/web, minReady: 2}
    within: 20s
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
