package controllers_test

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

var _ = Describe("Garbage collection", func() {
	DescribeTable("takes a whole tree",
		func(policy metav1.DeletionPropagation, order ...string) {
			var v view
			w := simulate(&world{}, func(w *world) {
				w.create(database(1, deletingClaims, ownedBy(w.create(configMap("root")))))
				w.settle()
				w.delete(configMapKind, "root", policy)
				v = w.settle()
			})
			Expect(v).To(BeEmpty())
			Expect(w.departures()).To(WithTransform(withoutRevisions, Equal(order)))
		},
		Entry("from the top, in the background", background, "ConfigMap root", "StatefulSet db", "Pod db-0",
			"PersistentVolumeClaim data-db-0"),
		Entry("from the bottom, in the foreground", foreground, "Pod db-0", "PersistentVolumeClaim data-db-0",
			"StatefulSet db", "ConfigMap root"),
	)

	It("spares a dependent that the watch brings long before its owner", func() {
		w := simulate(&world{lag: map[string]time.Duration{"ConfigMap": time.Minute}}, func(w *world) {
			w.create(database(1, ownedBy(w.create(configMap("root")))))
			w.settle()
		})
		Expect(w.programs).To(Equal([]string{"start db-0"}))
		Expect(w.departures()).To(BeEmpty())
	})

	It("goes by the owner's UID, and leaves an owner of a kind that is not served", func() {
		var v view
		simulate(&world{}, func(w *world) {
			w.create(configMap("root"))
			w.create(configMap("stale",
				metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: "root", UID: "earlier"}))
			w.create(configMap("alien",
				metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "Unknown", Name: "root", UID: "unknown"}))
			v = w.settle()
		})
		Expect(v.names(configMapKind)).To(ConsistOf("root", "alien"))
	})

	It("collects for an owner that it saw go, though its kind is served no longer", func() {
		var v view
		simulate(&world{}, func(w *world) {
			w.create(configMap("leaf", controlledBy(w.create(configMap("root")))...))
			w.settle()
			w.fault = func(actor, verb string) error {
				if actor == "garbage-collector" && verb == "read" {
					return &meta.NoKindMatchError{GroupKind: configMapKind.GroupKind()}
				}
				return nil
			}
			w.delete(configMapKind, "root", background)
			v = w.settle()
		})
		Expect(v).To(BeEmpty())
	})

	It("gets out of a cycle of owners", func() {
		var v view
		simulate(&world{}, func(w *world) {
			first := kube.Copy(w.create(configMap("first")))
			first.SetOwnerReferences(controlledBy(w.create(configMap("second", controlledBy(first)...))))
			_, err := w.api.Update(context.Background(), first, "")
			w.check(err)
			w.settle()
			w.delete(configMapKind, "first", foreground)
			v = w.settle()
		})
		Expect(v).To(BeEmpty())
	})

	It("empties a deleted namespace, pods first, and then lets it go", func() {
		var held, v view
		w := simulate(&world{}, func(w *world) {
			w.create(database(2))
			w.create(configMap("loose"))
			w.settle()
			w.SetFaults(1, fault.Member{HoldTerminating: true})
			w.delete(kube.NamespaceKind, w.namespace, background)
			held = w.settle()
			w.SetFaults(1, fault.Member{})
			v = w.settle()
		})
		Expect(held.names(kube.PodKind)).To(ConsistOf("db-1"))
		Expect(held.names(configMapKind)).To(ConsistOf("loose"))
		Expect(v).To(BeEmpty())
		Expect(w.departures()[len(w.departures())-1]).To(Equal("Namespace trial"))
	})
})

func withoutRevisions(refs []string) []string {
	return slices.DeleteFunc(refs, func(ref string) bool { return strings.HasPrefix(ref, kube.RevisionKind.Kind) })
}
