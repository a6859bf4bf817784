package kubelet

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/nodepool"
)

// Options say what runs in pods, and how fast.
type Options struct {
	Timing Timing
	// Pool has the nodes.
	Pool *nodepool.Pool
	// Run starts a pod's program, and Broken reports whether an image crashes at every start.
	Run    func(pod *corev1.Pod, ready func(bool)) (stop func())
	Broken func(image string) bool
	// FaultKey returns the key under which SetFaults addresses a pod.
	FaultKey func(*corev1.Pod) string
	// OperatorActive, if set, returns when the operator was last at work.
	OperatorActive func() time.Time
}

// Nodes are the scheduler, the kubelets and the node controller of one namespace.
type Nodes struct {
	env     control.Env
	options Options

	scheduler, kubelet, monitor *control.Loop
	byClaim, byFaultKey         *control.Index[*corev1.Pod]

	workers   map[string]*podWorker
	faults    map[string]podFaults
	addresses int
	// unfit has the pods that no node fitted, by name, and lost has a pod of each node that is known to be lost.
	unfit map[string]kube.Ref
	lost  map[string]*corev1.Pod
}

// podFaults are the faults of the pods with one key, and when they lost their node.
type podFaults struct {
	fault.Member
	lostAt time.Time
}

// Start starts the scheduler, the kubelets and the node controller.
func Start(ctx context.Context, env control.Env, options Options) *Nodes {
	n := &Nodes{env: env, options: options, workers: map[string]*podWorker{}, faults: map[string]podFaults{}}
	n.unfit, n.lost, options.Pool.OnChange = map[string]kube.Ref{}, map[string]*corev1.Pod{}, n.retryUnfit
	n.scheduler = control.NewLoop(ctx, env, "scheduler", n.schedule)
	n.kubelet = control.NewLoop(ctx, env, "kubelet", n.run)
	n.monitor = control.NewLoop(ctx, env, "node-controller", n.evict)
	n.byClaim = control.NewIndex(env, control.ClaimNames)
	n.byFaultKey = control.NewIndex(env, func(pod *corev1.Pod) []string { return []string{options.FaultKey(pod)} })
	env.Watch(n.observe)
	return n
}

// SetFaults sets the faults of the pods with that key, present and future.
// A program that the faults end has been stopped when SetFaults returns.
func (n *Nodes) SetFaults(key string, faults fault.Member) {
	next := podFaults{Member: faults, lostAt: time.Now()}
	if n.faults[key].NodeLost {
		next.lostAt = n.faults[key].lostAt
	}
	n.faults[key] = next
	n.noticeReturns()
	for _, pod := range n.byFaultKey.Get(key) {
		state := n.state(pod)
		state.Interrupt(time.Now())
		n.workers[pod.Name].update(state.Lifecycle)
		n.wake(pod)
	}
}

func (n *Nodes) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *corev1.Pod:
		if after == nil {
			n.remove(obj)
			return
		}
		if before == nil {
			n.workers[obj.Name] = &podWorker{seen: time.Now(), address: n.nextAddress()}
		}
		n.wake(obj)
	case *corev1.PersistentVolumeClaim:
		for _, pod := range n.byClaim.Get(obj.Name) {
			if !n.workers[pod.Name].lifecycle.Mounted {
				n.wake(pod)
			}
		}
	}
}

// remove stops the program of a pod that was deleted by force.
func (n *Nodes) remove(pod *corev1.Pod) {
	if r := n.workers[pod.Name]; r != nil {
		delete(n.workers, pod.Name)
		r.update(Lifecycle{})
	}
}

func (n *Nodes) wake(pod *corev1.Pod) {
	ref := kube.RefOf(pod)
	switch {
	case pod.Spec.NodeName == "":
		n.scheduler.Add(ref)
	case n.faults[n.options.FaultKey(pod)].NodeLost:
		n.monitor.Add(ref)
	case !n.kubelet.Syncing(ref) || n.workers[pod.Name].lifecycle.Accepted.IsZero():
		n.kubelet.Add(ref)
	}
}

func (n *Nodes) run(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok || pod.Spec.NodeName == "" {
		return nil
	}
	r, state, now := n.workers[pod.Name], n.state(pod), time.Now()
	r.update(Advance(state, now))
	if r.lifecycle.Running && r.stop == nil {
		r.launch(n.programOf(pod), pod, func() { n.kubelet.Add(ref) })
		state.Lifecycle = r.lifecycle
		r.update(Advance(state, now))
	}
	state.Lifecycle = r.lifecycle
	return n.kubelet.Do(Plan(state, now)...)
}

func (n *Nodes) evict(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok {
		return nil
	}
	state, now := n.state(pod), time.Now()
	n.noticeLoss(state, now)
	return n.monitor.Do(PlanEviction(state, now)...)
}

func (n *Nodes) state(pod *corev1.Pod) State {
	r, t := n.workers[pod.Name], n.faults[n.options.FaultKey(pod)]
	s := State{Pod: pod, Timing: n.options.Timing, Faults: t.Member, Seen: r.seen, LostAt: t.lostAt, Address: r.address,
		Lifecycle: r.lifecycle}
	s.HostAddress, s.Exits = n.options.Pool.Address(pod.Spec.NodeName), control.OfJob(pod)
	if !r.lifecycle.Mounted {
		for _, name := range control.ClaimNames(pod) {
			s.Claims = append(s.Claims,
				kube.Get[*corev1.PersistentVolumeClaim](n.env.Cache, kube.ClaimKind, pod.Namespace, name))
		}
	}
	s.Broken = slices.ContainsFunc(s.lasting(), func(c *corev1.Container) bool { return n.options.Broken(c.Image) })
	inits := pod.Spec.InitContainers
	if i := slices.IndexFunc(inits, func(c corev1.Container) bool { return n.options.Broken(c.Image) }); i >= 0 {
		s.BrokenInit = inits[i].Name
	}
	if n.options.OperatorActive != nil {
		s.OperatorActive = n.options.OperatorActive()
	}
	return s
}

func (n *Nodes) nextAddress() string {
	address := kube.BlockAddress(n.env.Namespace, n.addresses/kube.BlockHosts,
		byte(1+n.addresses%kube.BlockHosts)).String()
	n.addresses++
	return address
}

// programOf keeps the database's program out of a Job's pods.
func (n *Nodes) programOf(pod *corev1.Pod) func(*corev1.Pod, func(bool)) func() {
	if control.OfJob(pod) {
		return ReadyAtOnce
	}
	return n.options.Run
}

// ReadyAtOnce is the program that does nothing.
func ReadyAtOnce(_ *corev1.Pod, ready func(bool)) (stop func()) {
	ready(true)
	return func() {}
}
