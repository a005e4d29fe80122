# Five pieces of work, two at a time. Each pod finds its number in $JOB_COMPLETION_INDEX.
apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completions: 5
  parallelism: 2
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: busybox:1.37
          command: [sh, -c, "echo shard $JOB_COMPLETION_INDEX"]
