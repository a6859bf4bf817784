# opensearch-project/opensearch-k8s-operator. OPENSEARCH_CHECKOUT is its source, and OPENSEARCH_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: opensearch
operator:
  command: ["${OPENSEARCH_OPERATOR}", --enable-webhooks=false, "--watch-namespace=${NAMESPACE}",
    --metrics-bind-address=0, --health-probe-bind-address=0]
  rbac: ["${OPENSEARCH_CHECKOUT}/opensearch-operator/config/rbac/role.yaml"]
  inCluster: true
install: ["${OPENSEARCH_CHECKOUT}/opensearch-operator/config/crd/bases"]
resource: samples/opensearch.yaml
replicas: spec.nodePools[0].replicas
# With no node there is no health, and nobody to confirm an upgrade.
ready: >
  resource.status.?availableNodes.orValue(0) == wanted && (wanted == 0 || resource.status.phase == "RUNNING" &&
  resource.status.version == resource.spec.general.version && resource.status.health == "green")
features: [scale-in, decommission, member-calls, rolling-update, volume-resize, config-restarts, repairs-children, drain]
upgrade: {path: spec.general.version, next: 2.19.2}
# A merge patch replaces the whole list, so this also asks for three members.
changes:
  grow-volume:
    spec:
      nodePools: [{component: nodes, replicas: 3, diskSize: 2Gi, roles: [cluster_manager, data], pdb: {enable: true, maxUnavailable: 1}}]
members:
  selector: {opensearch.org/opensearch-nodepool: nodes}
  # A node that is excluded from allocation only gives up its shards.
  rejoins: true
  settings: {excluded: "", enable: all}
  http:
    - {port: 9200, method: HEAD, path: /}
    - {port: 9200, method: GET, path: /, reply: '{"name": member.name, "version": {"distribution": "opensearch", "number": "2.19.1"}}'}
    - {port: 9200, method: GET, path: /_cluster/health, reply: '{"status": "green"}'}
    - port: 9200
      method: GET
      path: /_cat/shards
      reply: >
        members.filter(m, m.phase in ["joined", "leaving"]).map(m,
          {"index": "data", "shard": string(m.index), "prirep": "p", "state": "STARTED", "node": m.name})
    - port: 9200
      method: GET
      path: /_cluster/settings
      when: request.query.flat_settings == "true"
      reply: '{"transient": {"cluster.routing.allocation.enable": settings.enable}}'
    - port: 9200
      method: GET
      path: /_cluster/settings
      reply: '{"transient": {"cluster": {"routing": {"allocation": {"exclude": {"_name": settings.excluded}}}}}}'
    - port: 9200
      method: PUT
      path: /_cluster/settings
      when: request.json.transient.cluster.routing.allocation.exclude._name != null
      remember: '{"excluded": request.json.transient.cluster.routing.allocation.exclude._name}'
      does: leave
      on: request.json.transient.cluster.routing.allocation.exclude._name.split(",")
      also:
        - does: stay
          on: >
            settings.excluded.split(",").filter(name,
              !(name in request.json.transient.cluster.routing.allocation.exclude._name.split(",")))
      reply: request.json
    - port: 9200
      method: PUT
      path: /_cluster/settings
      when: has(request.json.transient.cluster.routing.allocation.exclude)
      remember: '{"excluded": ""}'
      does: stay
      on: settings.excluded.split(",")
      reply: request.json
    - port: 9200
      method: PUT
      path: /_cluster/settings
      remember: '{"enable": request.json.?transient.?cluster.?routing.?allocation.?enable.orValue(settings.enable)}'
      reply: request.json
