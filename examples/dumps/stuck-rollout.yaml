# A cut-down dump. Each node has an old pod of cache, whose anti-affinity keeps the new pod away.
#
#   pinnace explain -f examples/dumps/stuck-rollout.yaml deployment/cache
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
kind: Deployment
metadata:
  name: cache
  uid: cache
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
      containers: [{name: cache, image: "cache:2"}]
status:
  {observedGeneration: 1, replicas: 4, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 3}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: cache-5d6b49588b
  uid: cache-5d6b49588b
  labels: {app: cache, pod-template-hash: 5d6b49588b}
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: cache, uid: cache, controller: true}
spec:
  replicas: 3
  selector:
    matchLabels: {app: cache, pod-template-hash: 5d6b49588b}
  template:
    metadata:
      labels: {app: cache, pod-template-hash: 5d6b49588b}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
      containers: [{name: cache, image: "cache:1"}]
status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, availableReplicas: 3}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-5d6b49588b-kkzf2
  labels: {app: cache, pod-template-hash: 5d6b49588b}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: cache-5d6b49588b, uid: cache-5d6b49588b, controller: true}
spec:
  nodeName: node-1
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: cache, image: "cache:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-5d6b49588b-9q45n
  labels: {app: cache, pod-template-hash: 5d6b49588b}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: cache-5d6b49588b, uid: cache-5d6b49588b, controller: true}
spec:
  nodeName: node-2
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: cache, image: "cache:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-5d6b49588b-twx7l
  labels: {app: cache, pod-template-hash: 5d6b49588b}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: cache-5d6b49588b, uid: cache-5d6b49588b, controller: true}
spec:
  nodeName: node-3
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: cache, image: "cache:1"}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: cache-7d9c5b8f4
  uid: cache-7d9c5b8f4
  labels: {app: cache, pod-template-hash: 7d9c5b8f4}
  ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: cache, uid: cache, controller: true}
spec:
  replicas: 1
  selector:
    matchLabels: {app: cache, pod-template-hash: 7d9c5b8f4}
  template:
    metadata:
      labels: {app: cache, pod-template-hash: 7d9c5b8f4}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
      containers: [{name: cache, image: "cache:2"}]
status: {observedGeneration: 1, replicas: 1, readyReplicas: 0, availableReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-7d9c5b8f4-x7k2p
  labels: {app: cache, pod-template-hash: 7d9c5b8f4}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: cache-7d9c5b8f4, uid: cache-7d9c5b8f4, controller: true}
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: cache}}, topologyKey: kubernetes.io/hostname}
  containers: [{name: cache, image: "cache:2"}]
status: {phase: Pending}
