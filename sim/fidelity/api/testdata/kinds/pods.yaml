- path: v1/pods
  weight: 8
  with: [policy/v1/poddisruptionbudgets]
  sample:
    spec:
      hostname: db-0
      subdomain: db
      containers:
        - name: db
          image: db:1
          ports: [{name: sql, containerPort: 5432}]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          resources: {limits: {cpu: "1", memory: 1Gi}}
          readinessProbe: {httpGet: {port: 80}, periodSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  selectors: [status.phase=Pending, spec.nodeName!=other, spec.restartPolicy=Always]
  variants:
    - spec: {nodeName: node}
    - spec: {nodeName: node, terminationGracePeriodSeconds: 900}
    - spec: {containers: [{name: db, image: "db:2"}]}
    - spec: {activeDeadlineSeconds: 600}
    - spec: {restartPolicy: Never, serviceAccountName: db, dnsPolicy: Default}
    - spec: {tolerations: [{key: dedicated, operator: Equal, value: db, effect: NoSchedule}]}
    - spec: {schedulingGates: [{name: example.com/gate}], nodeSelector: {disk: fast}}
    - spec: {priorityClassName: system-node-critical}
    - spec: {readinessGates: [{conditionType: example.com/joined}], imagePullSecrets: [{name: registry}]}
    - spec: {securityContext: {runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}}
    - spec: {initContainers: [{name: init, image: "registry:5000/init", imagePullPolicy: Never, securityContext: {runAsUser: 0, allowPrivilegeEscalation: false}}]}
    - spec: {initContainers: [{name: side, image: "side:1", restartPolicy: Always, startupProbe: {tcpSocket: {port: sql}, failureThreshold: 30}}]}
    - spec:
        containers:
          - name: db
            image: db:1
            envFrom: [{prefix: DB_, configMapRef: {name: db}}, {secretRef: {name: db}}]
            env:
              - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
              - {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
            resources: {requests: {cpu: 100m}}
    - spec:
        containers:
          - name: db
            image: db:1
            livenessProbe: {exec: {command: [check]}, initialDelaySeconds: 10, successThreshold: 1}
            lifecycle: {preStop: {exec: {command: [leave]}}}
            terminationMessagePolicy: FallbackToLogsOnError
    - spec:
        volumes:
          - {name: data, emptyDir: {sizeLimit: 1Gi}}
          - {name: secret, secret: {secretName: db, defaultMode: 256}}
          - {name: config, configMap: {name: db, items: [{key: a, path: a.conf}]}}
    - spec:
        volumes:
          - {name: data, hostPath: {path: /data, type: Directory}}
          - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
          - {name: all, projected: {sources: [{configMap: {name: db}}, {serviceAccountToken: {path: token}}]}}
    - spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: zone}}]
    - spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}
    - spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: db}}}]}
  statuses:
    - status: {phase: Running, podIP: 192.0.2.1, conditions: [{type: Ready, status: "True"}]}
    - status: {phase: Running, conditions: [{type: Ready, status: "False"}, {type: example.com/joined, status: "True"}]}
    - status: {phase: Running, containerStatuses: [{name: db, image: "db:1", imageID: "", ready: true, restartCount: 1, state: {running: {}}}]}
    - status: {phase: Failed}
    - status: {podIP: nowhere}
    - status: {conditions: [{type: "not valid", status: "True"}]}
  extras: |
    POST v1/pods/$name/binding
      {metadata: {name: $name}, target: {name: node}}
    POST v1/pods/$name/binding
      {metadata: {name: $name, uid: $ownuid}, target: {kind: Node, name: node}}
    POST v1/pods/$name/eviction
      {metadata: {name: $name}}
    POST v1/pods/$name/eviction
      {metadata: {name: $name}, deleteOptions: {dryRun: [All]}}
    STRATEGIC v1/pods/$name
      {spec: {containers: [{name: db, image: "db:3"}]}}

- path: policy/v1/poddisruptionbudgets
  weight: 1
  sample:
    spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: run, operator: Exists}]}}
  variants:
    - spec: {maxUnavailable: 50%}
    - spec: {maxUnavailable: null, minAvailable: 2}
    - spec: {minAvailable: 101%}
    - spec: {unhealthyPodEvictionPolicy: AlwaysAllow}
    - spec: {selector: {matchLabels: {tier: db}}}
  statuses:
    - status: {observedGeneration: 9, disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3}
    - status: {observedGeneration: 9, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 2, expectedPods: 3}
