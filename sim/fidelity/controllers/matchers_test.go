package controllers_test

import (
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// have matches a moment by a part of it. want is a matcher or a value.
func have[T any](part func(moment) T, want any) types.GomegaMatcher {
	matcher, ok := want.(types.GomegaMatcher)
	if !ok {
		matcher = BeEquivalentTo(want)
	}
	return WithTransform(part, matcher)
}

func pods(want string) types.GomegaMatcher        { return have(moment.Pods, want) }
func claims(want string) types.GomegaMatcher      { return have(moment.Claims, want) }
func revisions(want string) types.GomegaMatcher   { return have(moment.Revisions, want) }
func status(want string) types.GomegaMatcher      { return have(moment.Status, want) }
func firstStatus(want string) types.GomegaMatcher { return have(moment.FirstStatus, want) }

func refusal(want metav1.StatusReason) types.GomegaMatcher {
	return have(func(m moment) metav1.StatusReason { return m.Refusal }, want)
}

func theSet(field string, want any) types.GomegaMatcher {
	return have(moment.set, HaveField(field, want))
}

func firstPod(field string, want any) types.GomegaMatcher {
	return have(func(m moment) *corev1.Pod { return m.pod(0) }, HaveField(field, want))
}

func firstClaim(want types.GomegaMatcher) types.GomegaMatcher {
	return have(func(m moment) *corev1.PersistentVolumeClaim { return m.claim(0) }, want)
}

func fromStep(number string) types.GomegaMatcher { return BeEquivalentTo("from step " + number) }

func observed(generation int) types.GomegaMatcher {
	return theSet("Status.ObservedGeneration", BeEquivalentTo(generation))
}
