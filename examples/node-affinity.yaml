# Node affinity: a node must meet one of the terms, and within a term every expression.
#
# The rule of "near" allows zone-a and zone-b, and its preference picks zone-b, so it runs on
# node-2. "pinned" names its node by matchFields, and runs on node-3. "modern" is Pending until a
# node's generation is between 3 and 9:
#   pinnace label node node-1 generation=5
apiVersion: v1
kind: Pod
metadata:
  name: near
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-c]}
              - {key: kubernetes.io/os, operator: Exists}
              - {key: retired, operator: DoesNotExist}
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          preference:
            matchExpressions:
              - {key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: pinned
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchFields:
              - {key: metadata.name, operator: In, values: [node-3]}
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: modern
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: generation, operator: Gt, values: ["3"]}
              - {key: generation, operator: Lt, values: ["9"]}
  containers:
    - name: app
      image: nginx:1.27
