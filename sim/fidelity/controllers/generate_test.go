package controllers_test

import (
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

const sequenceLength = 24

// generator draws steps that make sense in the state that the model has got to.
type generator struct {
	*rand.Rand
	// favours scales the weight of each kind of step for a whole sequence, so that some go deep into a few features.
	favours []int
	// claims are the claim templates. A set that is made again mostly keeps them.
	claims []string
}

type option struct {
	weight int
	step   step
}

func generate(seed int64) script {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	g.claims = g.someClaims()
	left := sequenceLength
	return func(s state) (step, bool) {
		left--
		return g.next(s), left >= 0
	}
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) someClaims() []string {
	return oneOf(g, nil, []string{"data"}, []string{"data"}, []string{"data"}, []string{"data"}, []string{"data", "logs"})
}

func (g *generator) next(s state) step {
	// The nodes get on with their work about half of the time, or no rollout would get far.
	if work := g.nodeWork(s); len(work) > 0 && g.IntN(100) < 55 {
		return oneOf(g, work...)
	}
	if s.set() == nil && (len(s) == 0 || g.IntN(3) > 0) {
		if g.IntN(8) == 0 {
			g.claims = g.someClaims()
		}
		return create(oneOf(g, ordered, parallel), oneOf(g, 1, 2, 2, 3, 3, 4), g.claims...)
	}
	options, total := g.options(s), 0
	for len(g.favours) < len(options) {
		g.favours = append(g.favours, oneOf(g, 0, 1, 1, 3))
	}
	for i := range options {
		options[i].weight *= g.favours[i]
		total += options[i].weight
	}
	for i, at := 0, g.IntN(total+1); i < len(options); i++ {
		if at -= options[i].weight; at < 0 {
			return options[i].step
		}
	}
	return scale(g.IntN(5))
}

func (g *generator) nodeWork(s state) (work []step) {
	for _, pod := range all[*corev1.Pod](s) {
		switch {
		case kube.Terminating(pod):
			work = append(work, remove(ordinalOf(pod)))
		case !kube.PodReady(pod):
			work = append(work, ready(ordinalOf(pod)))
		}
	}
	return work
}

func someOrdinal[T kube.Object](g *generator, s state) int {
	objects := all[T](s)
	if len(objects) == 0 {
		return 0
	}
	return ordinalOf(oneOf(g, objects...))
}

func (g *generator) options(s state) []option {
	pod, claim := someOrdinal[*corev1.Pod](g, s), someOrdinal[*corev1.PersistentVolumeClaim](g, s)
	stuck := stickClaim(claim)
	if c := s.claim(claim); c != nil && kube.Terminating(c) {
		stuck = freeClaim(claim)
	}
	// With no rollingUpdate block a new pod's revision depends on status.currentReplicas, and so on a race if a pod
	// goes in one step: the controller may or may not see it terminating first.
	// A Parallel rollout does that to Pending pods.
	bare, abrupt := partition(0), func(s step) step { return s }
	if set := s.set(); set != nil && set.Spec.PodManagementPolicy == ordered {
		bare = bareRolling()
		if strategy := set.Spec.UpdateStrategy; strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType &&
			strategy.RollingUpdate == nil {
			abrupt = func(step) step { return schedule(pod) }
		}
	}
	graceful := deletePod(pod)
	if p := s.pod(pod); p != nil && (p.Spec.NodeName == "" || kube.PodFinished(p)) {
		graceful = abrupt(graceful)
	}
	return []option{
		{14, scale(oneOf(g, 0, 1, 1, 2, 2, 3, 3, 4, 5))},
		{16, image(oneOf(g, "a", "b", "b", "c"))},
		{5, partition(g.IntN(4))},
		{3, onDelete()},
		{4, bare},
		{5, maxUnavailable(oneOf(g, "1", "2", "2", "3", `"34%"`, `"50%"`, `"100%"`))},
		{4, minReady(oneOf(g, 0, aDay, aDay, aDay))},
		{4, startAt(g.IntN(3))},
		{8, retention(oneOf(g, retained, deleted, deleted), oneOf(g, retained, deleted))},
		{2, historyLimit(g.IntN(3))},
		{4, deleteSet(oneOf(g, background, foreground, orphan))},
		{6, graceful},
		{2, abrupt(remove(pod))},
		{6, oneOf(g, unready(pod), crashLoop(pod))},
		{5, oneOf(g, justReady(pod), justReady(pod), ready(pod))},
		{2, schedule(pod)},
		{3, abrupt(finish(pod, oneOf(g, corev1.PodFailed, corev1.PodSucceeded)))},
		{
			2, oneOf(g, label(pod, "app", "null"), label(pod, "app", `"db"`),
				label(pod, appsv1.StatefulSetPodNameLabel, "null")),
		},
		{4, deleteClaim(claim)},
		{3, stuck},
		{3, oneOf(g, bindClaim(claim), bindClaim(claim), resizeClaim(claim, oneOf(g, "1Gi", "3Gi")))},
	}
}
