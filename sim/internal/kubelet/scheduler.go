package kubelet

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

func (n *Nodes) schedule(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok {
		return nil
	}
	pool, worker := n.options.Pool, n.workers[pod.Name]
	var choice placement.Choice
	actions := PlanScheduling(n.state(pod), time.Now(), func() placement.Choice {
		choice = pool.Choose(pod)
		return choice
	})
	if choice.Refusal != "" && !pool.Refuses(pod) {
		n.unfit[pod.Name] = ref
	}
	if choice.Node != nil {
		if err := pool.Reserve(pod, choice.Node); err != nil {
			return err
		}
	}
	err := n.scheduler.Do(actions...)
	if err == nil && choice.Node != nil {
		worker.lifecycle.Mounted = true // the claims were confirmed a moment ago
	}
	return err
}

// retryUnfit gives another try to the pods that no node fitted.
func (n *Nodes) retryUnfit() {
	for _, name := range slices.Sorted(maps.Keys(n.unfit)) {
		n.scheduler.Add(n.unfit[name])
	}
	clear(n.unfit)
}

// noticeLoss marks a pod's node as lost once the control plane would know.
func (n *Nodes) noticeLoss(s State, now time.Time) {
	if s.Faults.NodeLost && !now.Before(s.LostAt.Add(s.Timing.MonitorGrace)) {
		n.lost[s.Pod.Spec.NodeName] = s.Pod
		n.options.Pool.SetLost(s.Pod.Spec.NodeName, true)
	}
}

// noticeReturns marks the nodes as ready whose faults have ended, even if their pods have gone meanwhile.
func (n *Nodes) noticeReturns() {
	for _, node := range slices.Sorted(maps.Keys(n.lost)) {
		if !n.faults[n.options.FaultKey(n.lost[node])].NodeLost {
			delete(n.lost, node)
			n.options.Pool.SetLost(node, false)
		}
	}
}
