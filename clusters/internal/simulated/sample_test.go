package simulated

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

func TestTheClusterIsBuiltForTheSample(t *testing.T) {
	g := NewWithT(t)
	sample, err := kube.Decode([]byte(`{"apiVersion": "example.com/v1", "kind": "Store", "spec": {
		"class": "gold", "storage": {"class": "fast"}, "backup": {"storageClass": "-"},
		"pools": [{"nodeSelector": {"disk": "ssd", "kubernetes.io/hostname": "a"}, "claim": {"storageClassName": "gp3"}}]}}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(surroundingsFor(clusters.Run{Sample: sample, MaxSize: 5})).To(Equal(controllers.Surroundings{
		Nodes: 5, NodeLabels: map[string]string{"disk": "ssd"}, StorageClasses: []string{"gp3", "fast"},
	}))
}

func TestResourceOf(t *testing.T) {
	for path, want := range map[string]schema.GroupResource{
		"/api/v1/nodes/a/status":                  controllers.Nodes,
		"/api/v1/watch/nodes":                     controllers.Nodes,
		"/api/v1/namespaces/nodes/endpoints/db":   controllers.Endpoints,
		"/api/v1/namespaces/nodes":                {Resource: "namespaces"},
		"/apis/storage.k8s.io/v1/storageclasses/": controllers.StorageClasses,
		"/apis/example.com/v1/nodes":              {Group: "example.com", Resource: "nodes"},
		"/apis/example.com/v1":                    {},
	} {
		NewWithT(t).Expect(resourceOf(path)).To(Equal(want), path)
	}
}

func TestASeatSeesItsOwnObjectsAndThoseOfNoRun(t *testing.T) {
	g, seats := NewWithT(t), &Seats{}
	var all []*seat
	for range 2*seatBase + 1 {
		s, err := seats.take()
		g.Expect(err).NotTo(HaveOccurred())
		all = append(all, s)
	}
	for _, s := range all {
		selector, err := labels.Parse(s.selector())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(selector.Matches(labels.Set{})).To(BeTrue())
		for _, other := range all {
			g.Expect(selector.Matches(labels.Set(other.labels()))).To(Equal(other == s))
		}
	}
	all[3].release()
	g.Expect(seats.take()).To(Equal(all[3]))
}
