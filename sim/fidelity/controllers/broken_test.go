package controllers_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

func tampered[T kube.Object](change func(T)) func(*model) {
	return func(m *model) {
		m.tamper = func(obj kube.Object) {
			if typed, ok := obj.(T); ok {
				change(typed)
			}
		}
	}
}

var _ = Describe("A model that is broken on purpose", func() {
	DescribeTable("disagrees with Kubernetes",
		func(damage func(*model)) {
			broken := intact
			damage(&broken)
			Expect(slices.ContainsFunc(slices.Concat(ruled, generated), func(t *trial) bool {
				d, err := broken.compare(t)
				Expect(err).NotTo(HaveOccurred())
				return d != nil
			})).To(BeTrue())
		},
		Entry("in how a rollout counts unavailable pods", func(m *model) { m.sets.MaxUnavailable = !m.sets.MaxUnavailable }),
		Entry("in whether it replaces them first", func(m *model) {
			m.sets.MaxUnavailable, m.sets.UnavailableFirst = true, !m.sets.UnavailableFirst
		}),
		Entry("in whether OnDelete completes", func(m *model) { m.sets.OnDeleteCompletes = !m.sets.OnDeleteCompletes }),
		Entry("in the protection of claims", func(m *model) { m.volumes.Protects = false }),
		Entry("in their Unused condition", func(m *model) { m.volumes.MarksUnused = !m.volumes.MarksUnused }),
		Entry("in a pod's subdomain", tampered(func(pod *corev1.Pod) { pod.Spec.Subdomain = "" })),
		Entry("in a revision's number", tampered(func(revision *appsv1.ControllerRevision) { revision.Revision *= 2 })),
		Entry("in a status counter",
			tampered(func(set *appsv1.StatefulSet) { set.Status.CurrentReplicas = set.Status.UpdatedReplicas })),
	)

	It("has its disagreement shrunk to the steps that matter", func() {
		broken := intact
		broken.sets.OnDeleteCompletes = !broken.sets.OnDeleteCompletes
		t := &trial{steps: sequence{create(ordered, 0), onDelete(), historyLimit(5), image("b")}}
		Expect(cluster.try([]*trial{t})).To(Succeed())
		d, err := broken.compare(t)
		Expect(err).NotTo(HaveOccurred())
		Expect(d).NotTo(BeNil())
		d, err = cluster.shrink(broken, d)
		Expect(err).NotTo(HaveOccurred())
		Expect(d.steps.String()).To(Equal(sequence{create(ordered, 0), onDelete(), image("b")}.String()))
	})
})
