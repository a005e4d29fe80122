# A taint keeps pods off a node, unless they tolerate it. First add such a node:
#   pinnace node add gpu-1 --label gpu=true --taint gpu=true:NoSchedule
#
# Both pods ask for it. "trainer" runs there, and "intruder" stays Pending.
apiVersion: v1
kind: Pod
metadata:
  name: trainer
spec:
  nodeSelector: {gpu: "true"}
  tolerations:
    - {key: gpu, value: "true", effect: NoSchedule}
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: intruder
spec:
  nodeSelector: {gpu: "true"}
  containers:
    - name: app
      image: nginx:1.27
