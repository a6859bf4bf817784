# A search in shards, one to a pod. search.sh fills in the image, the number of shards and the arguments.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: seatrial-search-
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  # A shard that has a report succeeds, whatever it found. One that is killed gets a second try, and never stops the others.
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      - {action: FailIndex, onExitCodes: {operator: In, values: [2]}} # bad arguments
  activeDeadlineSeconds: 3600
  ttlSecondsAfterFinished: 86400
  template:
    spec:
      restartPolicy: Never
      # Each shard simulates its own clusters, and needs nothing of this one.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          image: localhost/seatrial:dev
          imagePullPolicy: IfNotPresent
          args: [--budget, 10m]
          env:
            - {name: SHARDS, value: "2"}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
