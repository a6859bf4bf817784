// Package nodepool keeps the nodes of one namespace. They become Node objects only once somebody asks for those,
// since each costs two writes and few operators read them.
package nodepool

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

const actor = "node-controller"

// Options say what the nodes of a namespace are like.
type Options struct {
	// Kubernetes is the version that the kubelets report.
	Kubernetes string
	// Labels go on every node.
	Labels map[string]string
	// Unschedulable reports whether no node fits a pod with that image. It may be nil.
	Unschedulable func(image string) bool
}

// Pool is the nodes of one namespace, and the pods on them.
type Pool struct {
	ctx     context.Context //nolint:containedctx // steps take no arguments
	env     control.Env
	options Options
	cluster placement.Cluster
	// OnChange is called when a pod that no node fitted may fit now.
	OnChange func()

	made      int
	published bool
	// lost says of each node that was ever lost whether it still is. The loop brings the node in line.
	lost map[string]bool
	loop *control.Loop
}

// New returns a pool with no nodes, which follows the namespace's pods and claims.
func New(ctx context.Context, env control.Env, options Options) *Pool {
	p := &Pool{ctx: ctx, env: env, options: options, OnChange: func() {}, lost: map[string]bool{}}
	p.loop = control.NewLoop(ctx, env, actor, func(ref kube.Ref) error {
		return p.change(ref.Name, func(node *corev1.Node) { setLost(node, p.lost[ref.Name]) })
	})
	env.Watch(p.observe)
	return p
}

func (p *Pool) observe(before, after kube.Object) {
	changed := false
	switch obj := control.Latest(before, after).(type) {
	case *corev1.PersistentVolumeClaim:
		if after == nil {
			p.cluster.RemoveClaim(obj.Name)
		}
	case *corev1.Pod:
		if after == nil || kube.PodFinished(obj) {
			changed = p.cluster.Remove(obj.UID)
		} else {
			changed = p.cluster.Assign(obj, obj.Spec.NodeName, p.zonalClaims(obj))
		}
	}
	if changed {
		p.OnChange()
	}
}

// ObserveNode takes in what others do to a Node object. Nodes that are not the pool's are passed over.
func (p *Pool) ObserveNode(change kube.Change) {
	node, _ := change.Object.(*corev1.Node)
	known := p.cluster.Node(change.Object.GetName())
	switch {
	case node == nil || known == nil || known.UID != node.UID:
		return
	case change.Type == watch.Deleted:
		p.cluster.RemoveNode(node.Name)
	case kube.Revision(node) > kube.Revision(known):
		p.cluster.SetNode(node)
	}
	p.OnChange()
}

// zonalClaims leaves out the claims that many nodes can mount, whose storage spans the zones.
func (p *Pool) zonalClaims(pod *corev1.Pod) []string {
	return slices.DeleteFunc(control.ClaimNames(pod), func(name string) bool {
		claim := kube.Get[*corev1.PersistentVolumeClaim](p.env.Cache, kube.ClaimKind, pod.Namespace, name)
		return claim == nil || slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) ||
			slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
	})
}

// Choose finds a node for a pod, and changes nothing.
func (p *Pool) Choose(pod *corev1.Pod) placement.Choice {
	if p.Refuses(pod) {
		return placement.Choice{Refusal: "no node is available for this version of the pod's template"}
	}
	return p.cluster.Choose(placement.Request{Pod: pod, Claims: p.zonalClaims(pod), NewName: p.nextName()})
}

// Refuses reports whether a pod fits no node, whatever becomes of the nodes and of other pods.
func (p *Pool) Refuses(pod *corev1.Pod) bool {
	refused := func(c corev1.Container) bool { return p.options.Unschedulable(c.Image) }
	return p.options.Unschedulable != nil &&
		(slices.ContainsFunc(pod.Spec.Containers, refused) || slices.ContainsFunc(pod.Spec.InitContainers, refused))
}

// Reserve gives a pod the node that was chosen for it, and adds that node if it is new.
func (p *Pool) Reserve(pod *corev1.Pod, node *corev1.Node) error {
	if p.cluster.Node(node.Name) == nil {
		p.add(node)
	}
	if err := p.publish(node.Name); err != nil {
		return err
	}
	p.cluster.Assign(pod, node.Name, p.zonalClaims(pod))
	p.OnChange()
	return nil
}

func (p *Pool) add(node *corev1.Node) {
	p.equip(node, kube.NodeAddress(p.env.Namespace, p.made).String())
	p.cluster.SetNode(node)
	p.made++
}

// nextName is unique on the API server, and short enough for the label that holds a host's name.
func (p *Pool) nextName() string {
	const longest = 48
	stem := p.env.Namespace
	if len(stem) > longest {
		stem = fmt.Sprintf("%s%08x", stem[:longest-8], crc32.ChecksumIEEE([]byte(stem)))
	}
	return fmt.Sprintf("%s-worker-%d", stem, p.made+1)
}

// Address is that of a node; empty if the node is not the pool's.
func (p *Pool) Address(name string) string {
	if node := p.cluster.Node(name); node != nil && len(node.Status.Addresses) > 0 {
		return node.Status.Addresses[0].Address
	}
	return ""
}

// Zone is where a claim's volume is; empty if no pod has mounted it, or if it is in every zone.
func (p *Pool) Zone(claim string) string { return p.cluster.Zone(claim) }

// Cordon keeps new pods off a node, or lets them on again.
func (p *Pool) Cordon(name string, cordoned bool) error {
	return p.change(name, func(node *corev1.Node) {
		node.Spec.Unschedulable = cordoned
		setTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule, cordoned)
	})
}

// SetLost marks a node as unreachable, or as ready again.
func (p *Pool) SetLost(name string, lost bool) {
	if p.lost[name] != lost {
		p.lost[name] = lost
		p.loop.Add(kube.Ref{Kind: kube.NodeKind, Name: name})
	}
}
