# Calls the Service shop from inside the cluster. The Job is Complete only if it gets an answer.
apiVersion: batch/v1
kind: Job
metadata:
  name: smoke-test
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: smoke-test
          image: pinnace.local/web:1  # BusyBox, which every node has.
          command: [wget, -qO-, "http://shop"]
