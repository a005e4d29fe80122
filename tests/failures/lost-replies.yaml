# Controllers that hear of their writes late, or never, do not overshoot.
apiVersion: pinnace.dev/v1
kind: Drill
always:
  - {of: replicaset/web, maxPods: 9}
steps:
  - dropReplies: controller-manager
  - scale: replicaset/web
    replicas: 6
  - wait: 1s
  - heal: controller-manager
  - delay: controller-manager
    by: 300ms
  - dropReplies: scheduler
  - scale: replicaset/web
    replicas: 9
  - wait: 2s
  - heal: all
  - eventually:
      - {of: replicaset/web, settled: true, minReady: 9}
    within: 20s
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: app, image: "pinnace.local/web:1"}]
