# A cut-down dump. The pod report fits nowhere: two nodes are too full, and the third is tainted.
#
#   pinnace explain -f examples/dumps/busy.yaml report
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
spec:
  taints: [{key: gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: batch-1
spec:
  nodeName: node-1
  containers: [{name: batch, image: "batch:1", resources: {requests: {cpu: "5"}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: batch-2
spec:
  nodeName: node-2
  containers: [{name: batch, image: "batch:1", resources: {requests: {cpu: 7500m}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: report
spec:
  containers: [{name: report, image: "report:1", resources: {requests: {cpu: "4"}}}]
status: {phase: Pending}
