package shapes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	features = "features: [scale-in, rolling-update, rollback, repairs-children]\n"
	oneSize  = "replicas: spec.size\n" + features
	ofPods   = oneSize + "volumes: delete\n"
	pools    = `groups:
  - {name: core, replicas: "spec.pools[name=core].count", selector: {pool: core}}
  - {name: edge, replicas: "spec.pools[name=edge].count", selector: {pool: edge}}
features: [scale-in, rolling-update, rollback, repairs-children, removes-groups]
`
)

var shapes = []struct {
	name, keys string
	operator
}{
	{"two sets with one size", oneSize, operator{keep: layout(twoRacks).keep}},
	{"two sets with a size each", pools, operator{keep: layout(byPool).keep}},
	{"a set for each member", oneSize, operator{keep: layout(setEach).keep}},
	{"no owner references", oneSize, operator{keep: layout(oneSet).keep, unowned: true}},
	{"one more member in a rollout", oneSize + "surge: 1", operator{keep: layout(surging).keep}},
	{"bare pods with claims", ofPods, operator{keep: barePods{}.keep}},
	{"generated names under its own kind", ofPods, operator{keep: barePods{renames: true, underPart: true}.keep}},
	{"pods that replace each other", ofPods + "surge: 1", operator{keep: replacing}},
	{"a Deployment for each member", oneSize, operator{keep: deployments{}.keep}},
	{"the length of a list", "replicas: spec.nodes\n" + features, operator{keep: layout(setForEachNode).keep}},
	{"a group that does not scale", features + `groups:
  - {name: data, replicas: spec.size}
  - {name: arbiter, replicas: 1, selector: {pool: arbiter}}`, operator{keep: layout(withArbiter).keep}},
	{"a size in another object", features + `groups:
  - {name: all, replicas: spec.size, object: {apiVersion: example.com/v1, kind: Part, name: sizes}}`,
		operator{keep: sizedByPart}},
}

func targetWith(t *testing.T, keys string) string {
	t.Helper()
	data, err := filepath.Abs("testdata")
	file := filepath.Join(t.TempDir(), "target.yaml")
	text := fmt.Sprintf(`apiVersion: seatrial.dev/v1
kind: Target
name: grid
install: [%[1]s/crds.yaml, %[1]s/part.yaml]
resource: %[1]s/grid.yaml
ready: resource.status.observedGeneration == resource.metadata.generation && resource.status.ready
upgrade: {path: spec.image, next: "db:2", broken: "db:broken"}
%s
`, data, keys)
	if err != nil || os.WriteFile(file, []byte(text), 0o644) != nil {
		t.Fatal("cannot write the target", err)
	}
	return file
}

func runnerFor(t *testing.T, targetFile string, run conformance.Operator) *conformance.Runner {
	t.Helper()
	g := NewWithT(t)
	described, err := target.Load(targetFile)
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := memory.New(described.Manifests.ClusterWide)
	g.Expect(err).NotTo(HaveOccurred())
	runner, err := conformance.NewRunner(conformance.Options{Target: described, Cluster: cluster, Operator: run})
	g.Expect(err).NotTo(HaveOccurred())
	return runner
}

func TestEveryShapePassesTheCatalog(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			conformance.Test(t, conformance.Suite{Target: targetWith(t, shape.keys), Operator: shape.run})
		})
	}
}

// rollsPoolsApart rolls each pool with no regard to the other.
func rollsPoolsApart(p *pass) (ready bool, err error) {
	sizes := byPool(p)
	if ready, err = p.keepSets(sizes); err != nil || !ready {
		return false, err
	}
	for _, pool := range p.Spec.Pools {
		rolled, err := p.roll(slices.DeleteFunc(slices.Clone(p.pods), func(pod corev1.Pod) bool {
			return pod.Labels["pool"] != pool.Name
		}), pool.Count)
		if ready = ready && rolled; err != nil {
			return false, err
		}
	}
	return ready, nil
}

// without drops a whole set once the resource has changed.
func (l layout) without(pool string) layout { return l.withoutFrom(2, pool) }

func (l layout) withoutFrom(generation int64, pool string) layout {
	return func(p *pass) map[string]int {
		sizes := l(p)
		if p.Generation >= generation {
			delete(sizes, pool)
		}
		return sizes
	}
}

func TestAClusterOfNoMembersNeedNotSayReady(t *testing.T) {
	g := NewWithT(t)
	catalog, err := scenarios.Catalog()
	g.Expect(err).NotTo(HaveOccurred())
	toZero := catalog[slices.IndexFunc(catalog, func(s *scenarios.Scenario) bool { return s.Name == "to-zero-and-back" })]
	runner := runnerFor(t, targetWith(t, oneSize), operator{keep: func(p *pass) (bool, error) {
		ready, err := layout(oneSet).keep(p)
		return ready && p.Spec.Size > 0, err
	}}.run)
	result := runner.Simulate(t, conformance.Job{Scenario: toZero, Seed: 1})
	g.Expect(result.Verdict).To(Equal(reports.Pass), result.String())
}

func TestWhatAShapeInvitesIsCaught(t *testing.T) {
	const destruction = "no-unrequested-destruction"
	for _, c := range []struct {
		name, keys       string
		keep             func(*pass) (bool, error)
		steps, invariant string
	}{
		{"two pools roll at once", pools, rollsPoolsApart, "create: 3, settle, upgrade: next", "disruption-budget"},
		{"Deployments roll at once", oneSize, deployments{hasty: true}.keep, "create: 3, settle, upgrade: next",
			"disruption-budget"},
		{"pools may, within a budget", pools + "budget: 2", rollsPoolsApart, "create: 3, settle, upgrade: next", ""},
		{
			"a rack goes to shrink by one", oneSize, layout(twoRacks).without("b").keep,
			"create: 6, settle, scale: 5", destruction,
		},
		{"a rack of one may go", oneSize, layout(twoRacks).without("b").keep, "create: 2, settle, scale: 1", ""},
		{"a shrink that has begun may finish", oneSize, layout(setEach).keep,
			"create: 5, settle, scale: 3, await: {member: 4, is: terminating}, scale: 4", ""},
		{"but may go no further", oneSize, layout(setEach).withoutFrom(3, "m2").keep,
			"create: 5, settle, scale: 3, await: {member: 4, is: terminating}, scale: 4", destruction},
		{"another group goes to shrink by one", pools, layout(byPool).without("edge").keep,
			"create: 3, settle, scale: 2", destruction},
		{"a group goes to shrink it by one", pools, layout(byPool).without("edge").keep,
			"create: 3, settle, scale: {group: edge, to: 1}", destruction},
		{"a failed member may be replaced within the grace",
			oneSize + "timeouts: {grace: 1m}\nfacts: {first: statefulSet.metadata.name}",
			layout(replacingFailed).keep,
			`create: 3, settle, crashloop: {member: 0}, expect: 'members.exists(m, m.name == "db-m3-0")',
			expect: 'facts.first == "db-m1"'`, ""},
		{"a surge that is not declared", oneSize, layout(surging).keep, "create: 3, settle, upgrade: next",
			"bounded-creation"},
		{"a fault strikes one member", pools, layout(byPool).keep, `create: 3, settle, crashloop: {member: 0}, wait: status,
			expect: 'members.filter(m, !m.ready).map(m, m.name) == ["db-core-0"]'`, ""},
		{"the only founder is scaled away", oneSize, layout(twoRacks).keep, `hold: {member: 0, at: joining}, create: 3,
			await: {member: 0, is: joining}, wait: status, scale: 2, crashloop: {member: 2}, wait: quiet`, ""},
		{"numbers go on through the groups", pools, layout(byPool).keep, `create: 3, settle, crashloop: {member: 4}, wait: status,
			expect: 'members.filter(m, !m.ready).map(m, m.name) == ["db-edge-1"]'`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			text := "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: test\nsteps: [" +
				strings.ReplaceAll(c.steps, "\t", " ") + "]"
			scenario, err := scenarios.Parse("test", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			runner := runnerFor(t, targetWith(t, c.keys), operator{keep: c.keep}.run)
			result := runner.Simulate(t, conformance.Job{Scenario: scenario, Seed: 1})
			if c.invariant == "" {
				g.Expect(result.Verdict).To(Equal(reports.Pass), result.String())
			} else {
				g.Expect(result.Violations).To(ContainElement(HaveField("Invariant", c.invariant)), result.String())
			}
		})
	}
}
