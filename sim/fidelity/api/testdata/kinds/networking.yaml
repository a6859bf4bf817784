- path: discovery.k8s.io/v1/endpointslices
  weight: 1
  sample:
    addressType: IPv4
    endpoints: [{addresses: [192.0.2.1], hostname: db-0, conditions: {ready: true}}]
    ports: [{name: sql, port: 5432}]
  variants:
    - {addressType: FQDN, endpoints: [{addresses: [db-0.example.com], nodeName: node}]}
    - endpoints: [{addresses: [127.0.0.1]}]
    - ports: [{port: 53, protocol: UDP}]

- path: networking.k8s.io/v1/ingresses
  weight: 1
  sample:
    spec:
      rules: [{host: db.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: db, port: {number: 80}}}}]}}]
  variants:
    - spec: {ingressClassName: edge, tls: [{hosts: [db.example.com], secretName: db}]}
    - spec: {rules: null, defaultBackend: {service: {name: db, port: {name: web}}}}
  statuses:
    - status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}

- path: networking.k8s.io/v1/networkpolicies
  weight: 1
  sample:
    spec:
      podSelector: {matchLabels: {app: db}}
      ingress: [{from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}]}]
  variants:
    - spec: {egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: dns, protocol: UDP}]}]}
    - spec: {policyTypes: [Egress]}
