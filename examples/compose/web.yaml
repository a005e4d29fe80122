# Three web servers, one to a node, behind a Service. Each answers with its pod's name.
#
#   curl http://127.0.0.1:30080    from this machine
#   wget -qO- http://web           from a pod
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      affinity:
        podAntiAffinity:
          # Preferred, not required, so that a dead node's replica may join another.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels: {app: web}
                topologyKey: kubernetes.io/hostname
      containers:
        - name: web
          image: pinnace.local/web:1  # Every node has it.
          ports: [{name: http, containerPort: 8080}]
          readinessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: NodePort
  selector: {app: web}
  ports: [{port: 80, targetPort: http, nodePort: 30080}]
