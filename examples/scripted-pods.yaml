# Annotations script a pod on a simulated node.
#
# "slow" is Pending for two seconds and then runs. "unready" runs but is not Ready. "task" fails at
# once with exit code 3. "crasher" exits after a second, is restarted, and ends up in
# CrashLoopBackOff.
apiVersion: v1
kind: Pod
metadata:
  name: slow
  annotations: {pinnace.dev/start-delay: 2s}
spec:
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: unready
  annotations: {pinnace.dev/ready: "false"}
spec:
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations: {pinnace.dev/exit-code: "3"}
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: nginx:1.27
---
apiVersion: v1
kind: Pod
metadata:
  name: crasher
  annotations: {pinnace.dev/run-for: 1s, pinnace.dev/exit-code: "1"}
spec:
  containers:
    - name: app
      image: nginx:1.27
