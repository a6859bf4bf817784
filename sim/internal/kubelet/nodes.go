package kubelet

import (
	"context"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Options say what runs in pods, and how fast.
type Options struct {
	Timing Timing
	// Run starts a pod's program, and Broken reports whether an image crashes at every start.
	Run    func(pod *corev1.Pod, ready func(bool)) (stop func())
	Broken func(image string) bool
	// OperatorActive, if set, returns when the operator was last at work.
	OperatorActive func() time.Time
}

// Nodes are the scheduler, the kubelets and the node controller of one namespace.
type Nodes struct {
	env     control.Env
	options Options

	scheduler, kubelet, monitor *control.Loop
	byClaim, byOrdinal          *control.Index[*corev1.Pod]

	residents map[string]*resident
	byNumber  map[int]trouble
	byName    map[string]trouble
	addresses int
}

// trouble is some faults, and when they lost the node.
type trouble struct {
	Faults
	lostAt time.Time
}

func (t trouble) then(faults Faults) trouble {
	if faults.NodeLost && !t.NodeLost {
		t.lostAt = time.Now()
	}
	t.Faults = faults
	return t
}

// Start starts them.
func Start(ctx context.Context, env control.Env, options Options) *Nodes {
	n := &Nodes{env: env, options: options, residents: map[string]*resident{}, byNumber: map[int]trouble{}, byName: map[string]trouble{}}
	n.scheduler = control.NewLoop(ctx, env, "scheduler", n.schedule)
	n.kubelet = control.NewLoop(ctx, env, "kubelet", n.run)
	n.monitor = control.NewLoop(ctx, env, "node-controller", n.evict)
	n.byClaim = control.NewIndex(env, control.ClaimNames)
	n.byOrdinal = control.NewIndex(env, func(pod *corev1.Pod) []string { return []string{strconv.Itoa(ordinalOf(pod))} })
	env.Watch(n.observe)
	return n
}

// Disturb sets the faults of the StatefulSet pods with that ordinal. A program that they end has stopped when it returns.
func (n *Nodes) Disturb(ordinal int, faults Faults) {
	if ordinal < 0 {
		return
	}
	n.byNumber[ordinal] = n.byNumber[ordinal].then(faults)
	for _, pod := range n.byOrdinal.Get(strconv.Itoa(ordinal)) {
		n.interrupt(pod)
	}
}

// DisturbPod changes the faults of the pods of that name, whatever owns them. These take the place of their ordinal's faults.
func (n *Nodes) DisturbPod(name string, change func(*Faults)) {
	faults := n.byName[name].Faults
	change(&faults)
	if n.byName[name] = n.byName[name].then(faults); faults == (Faults{}) {
		delete(n.byName, name)
	}
	if pod := kube.Get[*corev1.Pod](n.env.Cache, kube.PodKind, n.env.Namespace, name); pod != nil {
		n.interrupt(pod)
	}
}

func (n *Nodes) interrupt(pod *corev1.Pod) {
	state := n.state(pod)
	state.Interrupt(time.Now())
	n.residents[pod.Name].become(state.Life)
	n.wake(pod)
}

func (n *Nodes) troubleOf(pod *corev1.Pod) trouble {
	if t, ok := n.byName[pod.Name]; ok {
		return t
	}
	return n.byNumber[ordinalOf(pod)]
}

func (n *Nodes) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *corev1.Pod:
		if after == nil {
			n.remove(obj)
			return
		}
		if before == nil {
			n.residents[obj.Name] = &resident{seen: time.Now(), address: n.nextAddress()}
		}
		n.wake(obj)
	case *corev1.PersistentVolumeClaim:
		for _, pod := range n.byClaim.Get(obj.Name) {
			if !n.residents[pod.Name].life.Mounted {
				n.wake(pod)
			}
		}
	}
}

// remove stops the program of a pod that was deleted by force.
func (n *Nodes) remove(pod *corev1.Pod) {
	if r := n.residents[pod.Name]; r != nil {
		delete(n.residents, pod.Name)
		r.become(Life{})
	}
}

func (n *Nodes) wake(pod *corev1.Pod) {
	ref := kube.RefOf(pod)
	switch {
	case pod.Spec.NodeName == "":
		n.scheduler.Add(ref)
	case n.troubleOf(pod).NodeLost:
		n.monitor.Add(ref)
	case !n.kubelet.Syncing(ref) || n.residents[pod.Name].life.Accepted.IsZero():
		n.kubelet.Add(ref)
	}
}

func (n *Nodes) schedule(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok {
		return nil
	}
	r, actions := n.residents[pod.Name], PlanScheduling(n.state(pod), time.Now())
	err := n.scheduler.Do(actions...)
	if err == nil && slices.ContainsFunc(actions, func(a control.Action) bool { return a.Verb == control.Binds }) {
		r.life.Mounted = true // the claims were confirmed a moment ago
	}
	return err
}

func (n *Nodes) run(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok || pod.Spec.NodeName == "" {
		return nil
	}
	r, state, now := n.residents[pod.Name], n.state(pod), time.Now()
	r.become(Advance(state, now))
	if r.life.Running && r.stop == nil {
		r.launch(n.options.Run, pod, func() { n.kubelet.Add(ref) })
		state.Life = r.life
		r.become(Advance(state, now))
	}
	state.Life = r.life
	return n.kubelet.Do(Plan(state, now)...)
}

func (n *Nodes) evict(ref kube.Ref) error {
	pod, ok := n.env.Cache.Get(ref).(*corev1.Pod)
	if !ok {
		return nil
	}
	return n.monitor.Do(PlanEviction(n.state(pod), time.Now())...)
}

func (n *Nodes) state(pod *corev1.Pod) State {
	r, t := n.residents[pod.Name], n.troubleOf(pod)
	s := State{Pod: pod, Timing: n.options.Timing, Faults: t.Faults, Seen: r.seen, LostAt: t.lostAt, Address: r.address, Life: r.life}
	if !r.life.Mounted {
		for _, name := range control.ClaimNames(pod) {
			s.Claims = append(s.Claims, kube.Get[*corev1.PersistentVolumeClaim](n.env.Cache, kube.ClaimKind, pod.Namespace, name))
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
	address := kube.BlockAddress(n.env.Namespace, n.addresses/kube.BlockHosts, byte(1+n.addresses%kube.BlockHosts)).String()
	n.addresses++
	return address
}

// ordinalOf is -1 for a pod that is no StatefulSet's.
func ordinalOf(pod *corev1.Pod) int {
	if _, ordinal, ok := kube.SplitOrdinal(pod.Name); ok && pod.Labels[appsv1.StatefulSetPodNameLabel] == pod.Name {
		return ordinal
	}
	return -1
}
