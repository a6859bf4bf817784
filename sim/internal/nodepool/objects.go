package nodepool

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

// Publish makes a Node object of each node, now and from now on. If there are fewer nodes than atLeast, it first adds
// some with those labels, for an operator that counts nodes before it makes any pod.
func (p *Pool) Publish(atLeast int, with map[string]string) error {
	for p.made < atLeast {
		p.add(p.cluster.Spare(p.nextName(), with))
	}
	p.published = true
	for _, node := range p.cluster.Nodes() {
		if err := p.publish(node.Name); err != nil {
			return err
		}
	}
	return nil
}

// publish creates a node's object, unless it has one or needs none yet.
func (p *Pool) publish(name string) error {
	node := p.cluster.Node(name)
	if !p.published || node.UID != "" {
		return nil
	}
	if _, err := p.env.API(actor).Create(p.ctx, node); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	// Admission taints a new node as not ready.
	return p.write(name, func(live *corev1.Node) { live.Spec.Taints = node.Spec.Taints })
}

// change edits a node, and its object if it has one.
func (p *Pool) change(name string, edit func(*corev1.Node)) (err error) {
	switch node := p.cluster.Node(name); {
	case node == nil:
	case node.UID == "":
		edit(node)
	default:
		err = p.write(name, edit)
	}
	p.OnChange()
	return err
}

// write starts from the live object, since an operator may label or cordon nodes too.
func (p *Pool) write(name string, edit func(*corev1.Node)) error {
	api := p.env.API(actor)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(p.ctx, kube.Ref{Kind: kube.NodeKind, Name: name})
		was, ok := live.(*corev1.Node)
		if !ok {
			return err
		}
		node := was.DeepCopy()
		edit(node)
		if !equality.Semantic.DeepEqual(node.Status, was.Status) {
			if live, err = api.Update(p.ctx, node, "status"); err != nil {
				return err
			}
			node.ResourceVersion = live.GetResourceVersion()
		}
		if !equality.Semantic.DeepEqual(node.Spec, was.Spec) {
			live, err = api.Update(p.ctx, node, "")
		}
		if saved, ok := live.(*corev1.Node); ok && err == nil {
			p.cluster.SetNode(saved)
		}
		return err
	})
	if apierrors.IsNotFound(err) {
		p.cluster.RemoveNode(name)
		return nil
	}
	return err
}

// equip gives a new node what its kubelet would report.
func (p *Pool) equip(node *corev1.Node, address string) {
	node.SetGroupVersionKind(kube.NodeKind)
	maps.Copy(node.Labels, p.options.Labels)
	node.Status = corev1.NodeStatus{
		Capacity: placement.Capacity(), Allocatable: placement.Capacity(),
		Addresses: []corev1.NodeAddress{
			{Type: corev1.NodeInternalIP, Address: address}, {Type: corev1.NodeExternalIP, Address: address},
			{Type: corev1.NodeHostName, Address: node.Name},
		},
		NodeInfo: corev1.NodeSystemInfo{
			KubeletVersion:  "v" + p.options.Kubernetes,
			OperatingSystem: node.Labels[corev1.LabelOSStable], Architecture: node.Labels[corev1.LabelArchStable],
		},
	}
	setLost(node, false)
}

func setLost(node *corev1.Node, lost bool) {
	now := metav1.NewTime(time.Now().Truncate(time.Second))
	ready := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady",
		LastHeartbeatTime: now, LastTransitionTime: now,
	}
	if lost {
		ready.Status, ready.Reason = corev1.ConditionUnknown, "NodeStatusUnknown"
	}
	conditions := node.Status.Conditions
	switch i := slices.IndexFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == ready.Type }); {
	case i < 0:
		node.Status.Conditions = slices.Concat(conditions, []corev1.NodeCondition{ready})
	case conditions[i].Status != ready.Status:
		conditions[i] = ready
	}
	setTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule, lost)
	setTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute, lost)
}

func setTaint(node *corev1.Node, key string, effect corev1.TaintEffect, tainted bool) {
	i := slices.IndexFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key && t.Effect == effect })
	switch {
	case tainted && i < 0:
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: effect})
	case !tainted && i >= 0:
		node.Spec.Taints = slices.Delete(node.Spec.Taints, i, i+1)
	}
}
