- path: v1/configmaps
  weight: 3
  sample: {data: {a.conf: one, b: two}}
  variants:
    - data: {b: three}
    - data: {b: null, c: four}
    - binaryData: {blob: AQI=}
    - binaryData: {b: AQI=}
    - data: {"bad key": x}
    - immutable: true
    - immutable: false

- path: v1/secrets
  weight: 2
  sample: {data: {password: b3Blbg==}, type: Opaque}
  selectors: [type=Opaque]
  variants:
    - stringData: {password: shut, user: me}
    - data: {password: null}
    - {type: kubernetes.io/tls, data: {tls.crt: "", tls.key: ""}}
    - {type: kubernetes.io/basic-auth}
    - {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
    - {type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: key}}
    - {type: kubernetes.io/service-account-token}
    - immutable: true

- path: v1/services
  weight: 5
  sample:
    spec:
      selector: {app: db}
      ports: [{name: sql, port: 5432, targetPort: sql}, {name: web, port: 80, protocol: TCP}]
  selectors: [spec.type=ClusterIP, spec.clusterIP!=None]
  variants:
    - spec: {clusterIP: None, publishNotReadyAddresses: true}
    - spec: {clusterIP: None, selector: null}
    - spec: {type: ClusterIP}
    - spec: {type: NodePort}
    - spec: {type: LoadBalancer}
    - spec: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerSourceRanges: [192.0.2.0/24]}
    - spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, loadBalancerClass: example.com/balancer}
    - spec: {type: ExternalName, externalName: db.example.com}
    - spec: {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}
    - spec: {ipFamilyPolicy: PreferDualStack}
    - spec: {ipFamilyPolicy: SingleStack, ipFamilies: [IPv4]}
    - spec: {internalTrafficPolicy: Local, trafficDistribution: PreferClose}
    - spec: {externalIPs: [192.0.2.1]}
    - spec: {ports: [{port: 53, protocol: UDP, targetPort: 5353, appProtocol: dns}]}
    - spec: {selector: {app: other}}
  statuses:
    - status: {conditions: [{type: Ready, status: "True", reason: Up, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]}
    - status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}

- path: v1/persistentvolumeclaims
  weight: 3
  with: [/apis/storage.k8s.io/v1/storageclasses]
  sample:
    spec: {accessModes: [ReadWriteOnce], storageClassName: $ns-a, resources: {requests: {storage: 2Gi}}}
  variants:
    - spec: {resources: {requests: {storage: 4Gi}}}
    - spec: {resources: {requests: {storage: 3Gi}}}
    - spec: {resources: {requests: {storage: 1Gi}}}
    - spec: {resources: {requests: {storage: 2048Mi}}}
    - spec: {volumeName: volume}
    - spec: {storageClassName: null}
    - spec: {volumeMode: Block}
    - spec: {accessModes: [ReadWriteOncePod]}
    - spec: {selector: {matchLabels: {disk: fast}}}
    - spec: {dataSource: {kind: PersistentVolumeClaim, name: origin}}
  statuses:
    - status: {phase: Bound, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce]}
    - status: {phase: Bound, capacity: {storage: 3Gi}}
    - status: {conditions: [{type: Resizing, status: "True"}]}

- path: v1/serviceaccounts
  weight: 1
  sample: {imagePullSecrets: [{name: registry}]}
  variants:
    - automountServiceAccountToken: false
    - secrets: [{name: token, namespace: other}]

- path: v1/endpoints
  weight: 1
  sample:
    subsets: [{addresses: [{ip: 192.0.2.1, hostname: db-0}], ports: [{name: sql, port: 5432}]}]
  variants:
    - subsets: [{notReadyAddresses: [{ip: 192.0.2.2, nodeName: node}], ports: [{name: a, port: 1, protocol: UDP}, {name: b, port: 2}]}]
    - subsets: [{addresses: [{ip: 127.0.0.1}], ports: [{port: 1}]}]
    - subsets: null

- path: v1/events
  weight: 1
  with: [events.k8s.io/v1/events]
  sample: {involvedObject: {kind: Pod, name: p, namespace: $ns}, reason: Scaled, message: hello, type: Normal, count: 1, source: {component: db}}
  selectors: [reason=Scaled, involvedObject.name=p, type!=Warning]
  variants:
    - {count: 2, lastTimestamp: "2020-01-01T00:00:00Z"}
    - {type: Warning, reason: Failed}
    - involvedObject: {kind: Node, namespace: null}

- path: events.k8s.io/v1/events
  weight: 1
  with: [v1/events]
  sample:
    regarding: {kind: Pod, name: p, namespace: $ns}
    eventTime: "2020-01-01T00:00:00.000000Z"
    reportingController: example.com/db
    reportingInstance: one
    action: Scale
    reason: Scaled
    type: Normal
    note: hello
  selectors: [reason=Scaled, regarding.name=p]
  variants:
    - series: {count: 2, lastObservedTime: "2020-01-01T00:01:00.000000Z"}
    - note: other
    - deprecatedCount: 3

- path: coordination.k8s.io/v1/leases
  weight: 1
  sample:
    spec: {holderIdentity: me, leaseDurationSeconds: 15, renewTime: "2020-01-01T00:00:00.123456Z", leaseTransitions: 1}
  variants:
    - spec: {renewTime: "2020-01-01T00:00:05.000000Z"}
    - spec: {holderIdentity: you, acquireTime: "2020-01-01T00:00:00.000000Z"}

- path: /apis/storage.k8s.io/v1/storageclasses
  weight: 1
  sample: {provisioner: example.com/disk, allowVolumeExpansion: true, parameters: {type: fast}}
  variants:
    - allowVolumeExpansion: false
    - reclaimPolicy: Retain
    - volumeBindingMode: WaitForFirstConsumer

- path: /api/v1/persistentvolumes
  weight: 1
  sample:
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}
  variants:
    - spec: {persistentVolumeReclaimPolicy: Delete, hostPath: {path: /tmp/data}}
    - spec: {claimRef: {namespace: $ns, name: data}, storageClassName: fast}
    - spec: {capacity: {storage: 2Gi}}
  statuses:
    - status: {phase: Bound}
