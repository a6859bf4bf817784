package network

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/kube"
)

func router(t *testing.T) *Router {
	t.Helper()
	r := &Router{Cache: &kube.Cache{}, Namespace: "ns"}
	add := func(kind, name, labels, rest string) {
		data, err := yaml.YAMLToJSON(fmt.Appendf(nil,
			"{apiVersion: v1, kind: %s, metadata: {name: %s, uid: %[1]s%[2]s, labels: {%s}}, %s}", kind, name, labels, rest))
		if err != nil {
			t.Fatal(err)
		}
		obj, err := kube.Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		r.Cache.Apply(kube.Change{Type: watch.Added, Object: obj})
	}
	for i, ready := range []string{"False", "True", "True"} {
		add("Pod", fmt.Sprint("db-", i), fmt.Sprintf("app: db, id: m%d", i), fmt.Sprintf(
			"spec: {containers: [{ports: [{name: admin, containerPort: 9000}, {containerPort: 53, protocol: UDP}]}]}, status: {podIP: 127.1.1.%d, conditions: [{type: Ready, status: %q}]}", i+1, ready))
	}
	add("Pod", "pending", "", "spec: {}")
	add("Service", "db", "", "spec: {clusterIP: 10.0.0.1, selector: {app: db}, ports: [{port: 80, targetPort: 8080}, {port: 81, targetPort: admin}, {port: 82, targetPort: absent}]}")
	add("Service", "nodes", "",
		"spec: {clusterIP: None, selector: {app: db}, ports: [{name: web, port: 80, targetPort: 8080}]}")
	add("Service", "all", "", "spec: {clusterIP: None, selector: {app: db}, publishNotReadyAddresses: true}")
	add("Service", "db-0", "", "spec: {clusterIP: 10.0.0.2, selector: {id: m0}, ports: [{port: 80}]}")
	add("Service", "outside", "",
		"spec: {clusterIP: 10.0.0.4, selector: {id: m1}, ports: [{port: 80}]}, status: {loadBalancer: {ingress: [{ip: 127.1.9.1}]}}")
	add("Pod", "hosted", "", "spec: {containers: [{ports: [{containerPort: 80, hostPort: 8080}]}]}, status: {hostIP: 127.1.8.1}")
	add("Service", "manual", "", "spec: {clusterIP: 10.0.0.3}")
	return r
}

func TestRoute(t *testing.T) {
	for _, c := range []struct {
		host string
		port int
		want Destination
	}{
		{"127.1.1.1", 80, Destination{Pod: "db-0", Port: 80}},
		{"db-0.nodes", 80, Destination{Pod: "db-0", Port: 80}},
		{"db-0.nodes.ns.svc", 80, Destination{Pod: "db-0", Port: 80}},
		{"DB-2.nodes.ns.svc.cluster.local.", 80, Destination{Pod: "db-2", Port: 80}},
		{"127-1-1-3.ns.pod.cluster.local", 80, Destination{Pod: "db-2", Port: 80}},
		{"db", 80, Destination{Pod: "db-1", Port: 8080}},
		{"db.ns.svc.cluster.local", 81, Destination{Pod: "db-1", Port: 9000}},
		{"10.0.0.1", 80, Destination{Pod: "db-1", Port: 8080}},
		{"nodes.ns.svc", 80, Destination{Pod: "db-1", Port: 80}},
		{"240.1.1.3", 80, Destination{Pod: "db-2", Port: 80}},
		{"127.1.9.1", 80, Destination{Pod: "db-1", Port: 80}},
		{"127.1.8.1", 8080, Destination{Pod: "hosted", Port: 80}},
		{"127.1.8.1", 80, Destination{"", 80, "no member is at 127.1.8.1"}},
		{"all.ns", 7, Destination{Pod: "db-0", Port: 7}},

		{"db.ns.svc", 82, Destination{"db-1", 82, "the Service db does not have that port"}},
		{"db.ns.svc", 8080, Destination{"db-1", 8080, "the Service db does not have that port"}},
		{"db-0.ns.svc", 80, Destination{"db-0", 80, "the Service db-0 has no ready pod"}},
		{"manual", 80, Destination{"", 80, "the Service manual has no ready pod"}},
		{"db.other.svc", 80, Destination{"", 80, "no member is at db.other.svc"}},
		{"db-1.nodes.other.svc", 80, Destination{"", 80, "no member is at db-1.nodes.other.svc"}},
		{"db-1.example.com", 80, Destination{"", 80, "no member is at db-1.example.com"}},
		{"db-3.nodes.ns.svc", 80, Destination{"", 80, "no member is at db-3.nodes.ns.svc"}},
	} {
		if got := router(t).Route(c.host, c.port); got != c.want {
			t.Errorf("%s:%d: got %+v, want %+v", c.host, c.port, got, c.want)
		}
	}
}

func TestAServicesReadyPodsTakeTurns(t *testing.T) {
	r := router(t)
	if got := []string{r.Route("db", 80).Pod, r.Route("db", 80).Pod, r.Route("db", 80).Pod}; !slices.Equal(got,
		[]string{"db-1", "db-2", "db-1"}) {
		t.Errorf("got %v", got)
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"db.ns.svc": "[10.0.0.1]", "nodes.ns.svc": "[127.1.1.2 127.1.1.3]", "db-0.nodes.ns.svc": "[127.1.1.1]",
		"pending.nodes": "[]", "example.com": "[]",
	} {
		if got := fmt.Sprint(router(t).Lookup(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestLookupSRV(t *testing.T) {
	const pods = "[{127-1-1-2.nodes.ns.svc.%[1]s. 8080 0 0} {127-1-1-3.nodes.ns.svc.%[1]s. 8080 0 0}]"
	for name, want := range map[string]string{
		"_web._tcp.nodes":                   fmt.Sprintf(pods, "cluster.local"),
		"_web._TCP.nodes.ns.svc.corp.test.": fmt.Sprintf(pods, "corp.test"),
		"nodes.ns.svc":                      fmt.Sprintf(pods, "cluster.local"),
		"db-0.ns.svc":                       "[{db-0.ns.svc.cluster.local. 80 0 0}]",
		"_web._udp.nodes.ns.svc":            "[]", "_sql._tcp.nodes.ns.svc": "[]", "_web._tcp.nodes.other.svc": "[]",
	} {
		r := router(t)
		records := r.LookupSRV(name)
		if got := fmt.Sprint(records); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		for _, record := range records {
			if len(r.Lookup(record.Target)) != 1 {
				t.Errorf("%s leads to %s, which has no address", name, record.Target)
			}
		}
	}
}

func TestEndpoints(t *testing.T) {
	got := router(t).Endpoints([]int{7000})
	slices.SortFunc(got, netip.AddrPort.Compare)
	const want = "[10.0.0.1:80 10.0.0.1:81 10.0.0.1:82 10.0.0.2:80 10.0.0.4:80 " +
		"127.1.1.1:7000 127.1.1.1:9000 127.1.1.2:7000 127.1.1.2:9000 127.1.1.3:7000 127.1.1.3:9000 " +
		"127.1.8.1:8080 127.1.9.1:80 " +
		"240.1.1.1:7000 240.1.1.1:9000 240.1.1.2:7000 240.1.1.2:9000 240.1.1.3:7000 240.1.1.3:9000]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}
