package kind

import (
	"context"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
)

const (
	// spareTaint keeps pods off the spare node while no run has it.
	spareTaint = "seatrial.dev/spare"
	guardLabel = "seatrial.dev/guard"
)

// steer has the scheduler put the members with that ordinal on the spare node, and the namespace's other pods on the
// main one.
// Anti-affinity works both ways, so a guard on each node repels what does not belong there, and the operator's pods
// stay as it wrote them.
func (c *cluster) steer(ctx context.Context, namespace string, ordinal int) error {
	for n, repelled := range map[string]metav1.LabelSelectorOperator{
		c.node.String(): metav1.LabelSelectorOpIn, c.spare.String(): metav1.LabelSelectorOpNotIn,
	} {
		index := metav1.LabelSelectorRequirement{Key: appsv1.PodIndexLabel, Operator: repelled,
			Values: []string{strconv.Itoa(ordinal)}}
		if _, err := c.client.CoreV1().Pods(metav1.NamespaceDefault).Create(ctx, guard(n, namespace, index),
			metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return c.taintSpare(ctx, false)
}

// guard counts for the scheduler without ever running, so it needs no image.
func guard(node, namespace string, repels metav1.LabelSelectorRequirement) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "seatrial-guard-", Labels: map[string]string{guardLabel: ""}},
		Spec: corev1.PodSpec{
			NodeName:    node,
			Containers:  []corev1.Container{{Name: "none", Image: "localhost/none", ImagePullPolicy: corev1.PullNever}},
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
					Namespaces: []string{namespace}, TopologyKey: corev1.LabelHostname,
					LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{repels}},
				}},
			}},
		},
	}
}

// releaseSpare undoes steer, if there is anything to undo.
func (c *cluster) releaseSpare(ctx context.Context) error {
	guards := metav1.ListOptions{LabelSelector: guardLabel}
	return errors.Join(c.taintSpare(ctx, true),
		c.client.CoreV1().Pods(metav1.NamespaceDefault).DeleteCollection(ctx, *metav1.NewDeleteOptions(0), guards))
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
