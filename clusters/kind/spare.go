package kind

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/clusters/kind/internal/await"
	"github.com/seatrial/seatrial/internal/fault"
)

// spareTaint keeps pods off the spare node while no run has it.
const spareTaint = "seatrial.dev/spare"

// spare is the node that can be lost. One run at a time has it, and until then it costs little: it has no images and no
// members.
type spare struct {
	node
	equipped bool
}

func (s *session) hasSpare() bool { return slices.Contains(s.run.Needs, fault.LoseNodes) }

// nodes returns the nodes that the run can use now.
func (s *session) nodes() []node {
	isLost := func(faults fault.Member) bool { return faults.NodeLost }
	if s.hasSpare() && !slices.ContainsFunc(slices.Collect(maps.Values(s.faults.wanted)), isLost) {
		return []node{s.cluster.node, s.cluster.spare.node}
	}
	return []node{s.cluster.node}
}

// reserveSpare opens the spare node to pods.
func (c *cluster) reserveSpare(ctx context.Context) error {
	// A run that was cut short leaves it stopped.
	if _, err := c.spare.run(ctx, "true"); err != nil {
		if err := c.bootSpare(ctx); err != nil {
			return err
		}
	}
	if !c.spare.equipped {
		if err := c.loadImages(ctx, c.spare.node); err != nil {
			return err
		}
		if err := c.tune(ctx, c.spare.node); err != nil {
			return err
		}
		c.spare.equipped = true
	}
	if err := c.taintSpare(ctx, false); err != nil {
		return err
	}
	return c.awaitSpare(ctx)
}

// loseSpare is a power cut: the kubelet reports nothing, and no member gets a signal that it could handle.
func (s *session) loseSpare(ctx context.Context) error {
	spare := s.cluster.spare
	// A pod comes back with a new network, so its partitions must be made anew.
	for _, partition := range s.faults.partitions {
		before := len(partition.pods)
		partition.pods = slices.DeleteFunc(partition.pods, func(pod *corev1.Pod) bool {
			return pod.Spec.NodeName == spare.String()
		})
		partition.lost = partition.lost || len(partition.pods) < before
	}
	spare.quiesce()
	return spare.power(ctx, "kill")
}

func (c *cluster) startSpare(ctx context.Context) error {
	if err := c.bootSpare(ctx); err != nil {
		return err
	}
	return c.awaitSpare(ctx)
}

// bootSpare returns when the API tells the truth again. If the loss was too short to be noticed, dead pods still read
// as ready until then.
func (c *cluster) bootSpare(ctx context.Context) error {
	dead, err := c.runningOnSpare(ctx)
	if err != nil {
		return err
	}
	if err := c.spare.power(ctx, "start"); err != nil {
		return err
	}
	return await.Until(ctx, componentTimeout, c.spare.String()+" to start", func(ctx context.Context) error {
		now, err := c.runningOnSpare(ctx)
		for id, pod := range now {
			if dead[id] != "" {
				return fmt.Errorf("its kubelet has not reported on %s", pod)
			}
		}
		if err == nil && len(now) == 0 {
			return fmt.Errorf("nothing runs on %s", c.spare)
		}
		return err
	})
}

// runningOnSpare has the pod of each container that the API says is running there.
func (c *cluster) runningOnSpare(ctx context.Context) (map[string]string, error) {
	pods, err := c.client.CoreV1().Pods("").List(ctx,
		metav1.ListOptions{FieldSelector: "spec.nodeName=" + c.spare.String()})
	if err != nil {
		return nil, err
	}
	containers := map[string]string{}
	for _, pod := range pods.Items {
		for _, status := range pod.Status.ContainerStatuses {
			if status.State.Running != nil {
				containers[status.ContainerID] = pod.Name
			}
		}
	}
	return containers, nil
}

// awaitSpare returns when the node takes pods, and faults can reach them.
func (c *cluster) awaitSpare(ctx context.Context) error {
	if err := await.Until(ctx, componentTimeout, c.spare.String()+" to take pods", func(ctx context.Context) error {
		n, err := c.client.CoreV1().Nodes().Get(ctx, c.spare.String(), metav1.GetOptions{})
		if err == nil && len(n.Spec.Taints) > 0 {
			return fmt.Errorf("it has the taint %s", n.Spec.Taints[0].Key)
		}
		return err
	}); err != nil {
		return err
	}
	return c.chaos.AwaitDaemon(ctx, c.spare.String())
}

func (c *cluster) taintSpare(ctx context.Context, tainted bool) error {
	nodes := c.client.CoreV1().Nodes()
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		n, err := nodes.Get(ctx, c.spare.String(), metav1.GetOptions{})
		if err != nil {
			return err
		}
		switch i := slices.IndexFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == spareTaint }); {
		case tainted == (i >= 0):
			return nil
		case tainted:
			n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: spareTaint, Effect: corev1.TaintEffectNoSchedule})
		default:
			n.Spec.Taints = slices.Delete(n.Spec.Taints, i, i+1)
		}
		_, err = nodes.Update(ctx, n, metav1.UpdateOptions{})
		return err
	})
}
