package runner

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// These bound what counts as progress within one step, so that a wait ends even if the cluster goes round in circles.
const (
	maxRepeats          = 6
	maxMilestones       = 100
	milestonesPerMember = 20
)

// progress notices when something new happens in the cluster.
type progress struct {
	// last is when that was.
	last time.Duration
	seen map[milestone]int
}

// milestone is an object or a member, and the state that it has come to.
type milestone struct{ kind, name, state string }

func (p *progress) observe(e *trace.Event, members int) {
	if e.Step != nil || p.seen == nil {
		p.seen = map[milestone]int{}
	}
	reached, ok := milestoneOf(e)
	if n := p.seen[reached]; ok && n < maxRepeats && (n > 0 || len(p.seen) < maxMilestones+milestonesPerMember*members) {
		p.seen[reached], p.last = n+1, e.At
	}
}

func milestoneOf(e *trace.Event) (milestone, bool) {
	if e.Member != nil {
		return milestone{name: e.Member.Pod, state: string(e.Member.Act)}, true
	}
	if e.Change == nil {
		return milestone{}, false
	}
	obj := e.Change.Object
	reached := milestone{kind: kube.KindOf(obj).Kind, name: obj.GetName()}
	if pod, ok := obj.(*corev1.Pod); e.Change.Type != watch.Modified {
		reached.state = string(e.Change.Type)
	} else if ok && kube.PodReady(pod) {
		reached.state = "ready"
	}
	return reached, reached.kind != "Lease" && reached.kind != "Event"
}
