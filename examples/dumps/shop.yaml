# A cut-down dump. The three pods of db may not share a node, so a drain leaves one of them Pending.
#
#   pinnace plan --dump examples/dumps/shop.yaml --drain node-1
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: zone-a}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: zone-b}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: zone-c}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web
  uid: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: web, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-fqk2z
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}
spec:
  nodeName: node-1
  containers: [{name: web, image: "web:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-x7k2p
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}
spec:
  nodeName: node-2
  containers: [{name: web, image: "web:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: db
  uid: db
spec:
  replicas: 3
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
      containers: [{name: db, image: "db:1"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-kkzf2
  labels: {app: db}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: db, uid: db, controller: true}
spec:
  nodeName: node-1
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: db, image: "db:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-9q45n
  labels: {app: db}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: db, uid: db, controller: true}
spec:
  nodeName: node-2
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: db, image: "db:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-twx7l
  labels: {app: db}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: db, uid: db, controller: true}
spec:
  nodeName: node-3
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: db, image: "db:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
