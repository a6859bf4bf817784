package controllers_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

var (
	release   = flag.String("kubernetes", "", "the version of Kubernetes to compare with")
	sequences = flag.Int("sequences", 16, "how many sequences to generate")
	firstSeed = flag.Int64("seed", 1, "the seed of the first sequence")
	shrunk    = flag.Int("shrink", 1, "how many disagreements to shrink")
)

var (
	// suite lets the model enter virtual time.
	suite *testing.T

	served  *version.Version
	cluster *kubernetes
	intact  model
	// Kubernetes plays all sequences at once, before the specs, which is many times quicker than one by one.
	ruled, generated []*trial
)

func TestControllers(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Fidelity of the controllers")
}

var _ = BeforeSuite(func(start SpecContext) {
	found, err := binaries.Find(start, binaries.Options{Kubernetes: *release, Controllers: true, Progress: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
	plane, err := controlplane.Start(start, controlplane.Options{Binaries: found.Dir})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(cancel)
	cluster, err = connect(ctx, plane)
	Expect(err).NotTo(HaveOccurred())
	served = version.MustParseGeneric(plane.Version())
	intact, err = newModel(plane.Version())
	Expect(err).NotTo(HaveOccurred())

	for _, r := range rules() {
		ruled = append(ruled, &trial{name: r.name, steps: r.steps})
	}
	for seed := *firstSeed; len(generated) < *sequences; seed++ {
		steps, _, err := intact.play(seed, generate(seed))
		Expect(err).NotTo(HaveOccurred(), "seed %d", seed)
		generated = append(generated, &trial{name: fmt.Sprint("-seed ", seed), steps: steps})
	}
	Expect(cluster.try(slices.Concat(generated, ruled))).To(Succeed())
})

var _ = Describe("A rule", func() {
	for i, r := range rules() {
		It(r.name, func() {
			t := ruled[i]
			for n, s := range t.steps {
				Expect(t.actual[n]).To(And(s.want...), "Kubernetes does not keep the rule after\n%s", t.steps[:n+1])
			}
			d, err := intact.compare(t)
			Expect(err).NotTo(HaveOccurred())
			if d != nil {
				Fail(d.String())
			}
		})
	}
})

var _ = It("Generated sequences leave the same objects after every step", func() {
	var failures []string
	steps, changes := 0, 0
	for _, t := range generated {
		d, err := intact.compare(t)
		Expect(err).NotTo(HaveOccurred())
		if d != nil && len(failures) < *shrunk {
			d, err = cluster.shrink(intact, d)
			Expect(err).NotTo(HaveOccurred())
		}
		if d != nil {
			failures = append(failures, fmt.Sprintf("%s -sequences 1\n%s", t.name, d))
		}
		for i, m := range t.actual {
			if steps++; i == 0 || difference(moment{state: t.actual[i-1].state}, moment{state: m.state}) != "" {
				changes++
			}
		}
	}
	AddReportEntry(fmt.Sprintf("Kubernetes %s: %d of %d sequences agree; %d steps, of which %d changed an object",
		served, len(generated)-len(failures), len(generated), steps, changes))
	if len(failures) > 0 {
		Fail("Lines with - are from Kubernetes, and those with + from the model.\n\n" + strings.Join(failures, "\n"))
	}
	Expect(changes).To(BeNumerically(">=", steps/2), "the sequences do too little")
})
