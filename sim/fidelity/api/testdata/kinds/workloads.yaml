- path: apps/v1/statefulsets
  weight: 8
  scale: true
  sample:
    spec:
      serviceName: db
      replicas: 3
      selector: {matchLabels: {app: db}}
      template:
        metadata: {labels: {app: db}}
        spec:
          containers:
            - {name: db, image: "db:1", resources: {limits: {memory: 1Gi}}, volumeMounts: [{name: data, mountPath: /data}]}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  variants:
    - spec: {replicas: 5}
    - spec: {replicas: 0}
    - spec: {podManagementPolicy: Parallel}
    - spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: null}}
    - spec: {updateStrategy: {rollingUpdate: {partition: 2}}}
    - spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}}
    - spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}}
    - spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}}
    - spec: {updateStrategy: {type: OnDelete}}
    - spec: {minReadySeconds: 10, revisionHistoryLimit: 2}
    - spec: {ordinals: {start: 1}}
    - spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}
    - spec: {template: {metadata: {annotations: {restarted: now}}}}
    - spec: {template: {spec: {containers: [{name: db, image: "db:2"}]}}}
    - spec: {template: {spec: {containers: [{name: side, image: side, ports: [{containerPort: 80}], readinessProbe: {tcpSocket: {port: 80}}}]}}}
    - spec: {template: {spec: {volumes: [{name: config, configMap: {name: db}}], serviceAccountName: db, terminationGracePeriodSeconds: 600}}}
    - spec: {template: {spec: {activeDeadlineSeconds: 60}}}
    - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}
    - spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]}
  statuses:
    - status: {replicas: 3, readyReplicas: 3, availableReplicas: 3, observedGeneration: 1, currentRevision: db-1, collisionCount: 1}
    - status: {replicas: 2, readyReplicas: 1, availableReplicas: 0, updatedReplicas: 2}
    - status: {readyReplicas: 9}
    - status: {collisionCount: 0}
  extras: |
    STRATEGIC apps/v1/statefulsets/$name
      {spec: {template: {spec: {containers: [{name: side, $patch: delete}]}}}}
    STRATEGIC apps/v1/statefulsets/$name
      {spec: {template: {spec: {$setElementOrder/containers: [{name: db}, {name: side}], containers: [{name: side, image: side}]}}}}
    STRATEGIC apps/v1/statefulsets/$name
      {spec: {template: {spec: {containers: [{image: nameless}]}}}}
    STRATEGIC apps/v1/statefulsets/$name
      {spec: {updateStrategy: {$retainKeys: [type], type: OnDelete}}}

- path: apps/v1/deployments
  weight: 2
  scale: true
  sample: &selected
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: web, image: web}]}
  variants:
    - spec: {replicas: 2, paused: true}
    - spec: {strategy: {type: Recreate, rollingUpdate: null}}
    - spec: {strategy: {type: Recreate}}
    - spec: {strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}}
    - spec: {minReadySeconds: 5, progressDeadlineSeconds: 60, revisionHistoryLimit: 1}
    - &newImage {spec: {template: {spec: {containers: [{name: web, image: "web:2"}]}}}}
  statuses:
    - status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: 1, observedGeneration: 1}
    - status: {availableReplicas: 4}

- path: apps/v1/replicasets
  weight: 1
  scale: true
  sample: *selected
  variants:
    - spec: {replicas: 2, minReadySeconds: 5}
    - *newImage
  statuses:
    - status: {replicas: 1, readyReplicas: 1}
    - status: {readyReplicas: 4}

- path: apps/v1/daemonsets
  weight: 1
  sample: *selected
  variants:
    - spec: {updateStrategy: {type: OnDelete}, minReadySeconds: 5}
    - spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}}
    - *newImage
  statuses:
    - status: {currentNumberScheduled: 1, desiredNumberScheduled: 1, numberMisscheduled: 0, numberReady: 1}

- path: apps/v1/controllerrevisions
  weight: 1
  sample: {revision: 1, data: {spec: {image: db}}}
  variants:
    - revision: 2
    - data: {spec: {image: other}}

- path: batch/v1/jobs
  weight: 3
  sample:
    spec:
      backoffLimit: 2
      template: {spec: {restartPolicy: Never, containers: [{name: backup, image: backup}]}}
  variants:
    - spec: {parallelism: 2, completions: 4}
    - spec: {completionMode: Indexed, completions: 2}
    - spec: {suspend: true}
    - spec: {ttlSecondsAfterFinished: 60, activeDeadlineSeconds: 600}
    - spec: {template: {metadata: {labels: {app: db}}}}
    - spec: {template: {spec: {restartPolicy: OnFailure, nodeSelector: {disk: fast}}}}
    - spec: {manualSelector: true, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}
  statuses:
    - status: {active: 1, startTime: "2020-01-01T00:00:00Z"}
    - status: {active: 0, failed: 1}

- path: batch/v1/cronjobs
  weight: 1
  sample:
    spec:
      schedule: 0 3 * * *
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: backup, image: backup}]}}}}
  variants:
    - spec: {schedule: "@daily", concurrencyPolicy: Forbid}
    - spec: {suspend: true, startingDeadlineSeconds: 60, successfulJobsHistoryLimit: 1}
  statuses:
    - status: {lastScheduleTime: "2020-01-01T00:00:00Z"}
