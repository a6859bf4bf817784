# OpenSearch with two pools. OPENSEARCH_CHECKOUT is the operator's source, and OPENSEARCH_OPERATOR its binary.
apiVersion: seatrial.dev/v1
kind: Target
name: opensearch-pools
operator:
  command: ["${OPENSEARCH_OPERATOR}", --enable-webhooks=false, "--watch-namespace=${NAMESPACE}",
    --metrics-bind-address=0, --health-probe-bind-address=0]
  rbac: ["${OPENSEARCH_CHECKOUT}/opensearch-operator/config/rbac/role.yaml"]
  inCluster: true
install: ["${OPENSEARCH_CHECKOUT}/opensearch-operator/config/crd/bases"]
resource: samples/opensearch-pools.yaml
groups:
  - {name: data, replicas: "spec.nodePools[component=data].replicas", selector: {opensearch.org/opensearch-nodepool: data}}
  - {name: managers, replicas: "spec.nodePools[component=managers].replicas", selector: {opensearch.org/opensearch-nodepool: managers}}
ready: >
  resource.status.phase == "RUNNING" && resource.status.health == "green" &&
  resource.status.availableNodes == resource.spec.nodePools[0].replicas + resource.spec.nodePools[1].replicas
members:
  http:
    - {port: 9200, method: HEAD, path: /}
    - {port: 9200, method: GET, path: /, reply: '{"name": member.name, "version": {"distribution": "opensearch", "number": "2.19.1"}}'}
    - {port: 9200, method: GET, path: /_cluster/health, reply: '{"status": "green"}'}
    - {port: 9200, method: GET, path: /_cluster/settings, reply: '{"transient": {}}'}
    - {port: 9200, method: PUT, path: /_cluster/settings, reply: request.json}
