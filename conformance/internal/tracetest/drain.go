package tracetest

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Budget is the PodDisruptionBudget over all pods.
const Budget = "PodDisruptionBudget/mq"

// Guard writes a budget that wants that many healthy pods, with the status that Kubernetes would give it.
func (a Actor) Guard(healthy int) {
	pods := 0
	for _, obj := range a.s.objects {
		if obj.GetKind() == "Pod" {
			pods++
		}
	}
	fields := Fields{"spec.minAvailable": healthy, "spec.selector": Fields{}, "status": Fields{
		"expectedPods": pods, "currentHealthy": pods, "desiredHealthy": healthy, "disruptionsAllowed": pods - healthy,
	}}
	if a.s.objects[Budget] == nil {
		a.Create(Budget, fields, Broker)
	} else {
		a.Edit(Budget, fields)
	}
}

// Evict is a drain's eviction of the pods of some members.
func (s *Script) Evict(ordinals ...int) {
	for _, ordinal := range ordinals {
		s.get(Pod(ordinal)).SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1, 0)})
		s.Scenario.write("create", watch.Modified, Pod(ordinal), nil)
	}
}

// Unblame takes back what Blame has marked.
func (s *Script) Unblame() { s.blamed = -1 }
