package member

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/internal/kube"
)

func (m *fake) roles() *Roles {
	if m.place.Stateless {
		return nil
	}
	return m.fleet.rolesOf(m.place.Cluster)
}

// replicate starts the member's part in replication once its database runs, and keeps that up to date.
func (m *fake) replicate() {
	r := m.roles()
	if r == nil || !m.started {
		return
	}
	view, saved := m.view(), m.volume.saved
	pod := m.fleet.options.Cache.Get(kube.Ref{Kind: kube.PodKind, Namespace: m.pod.Namespace, Name: m.pod.Name})
	around := replication.Surroundings{
		Hosts: m.hosts(), CutOff: view.Faults.Partitioned, Lags: view.Faults.Lags,
		Terminating: pod != nil && kube.Terminating(pod),
		Eligible: m.fleet.options.Spec.Primary.ElectedBy == replication.ByMembers && saved.serves() &&
			(m.fleet.options.Spec.Quorum == "" || saved.hasQuorum(view.Peers)),
	}
	if r.status(m.pod.Name).Role == "" {
		r.cluster.Start(time.Now(), m.pod.Name, m.dataVolume(), around)
	} else {
		r.cluster.Update(time.Now(), m.pod.Name, around)
	}
	r.awaitElection()
}

func (m *fake) stopReplicating() {
	if r := m.roles(); r != nil {
		r.cluster.Stop(time.Now(), m.pod.Name)
		r.awaitElection()
	}
}

// dataVolume identifies the member's volume if that is a claim. Without one, the data is in memory.
func (m *fake) dataVolume() string {
	if len(m.place.Claims) > 0 {
		return m.volume.saved.ID
	}
	return ""
}

// hosts are the member's address, and the names and addresses of the Services that select no other pod.
func (m *fake) hosts() (hosts []string) {
	cache := m.fleet.options.Cache
	add := func(host string) {
		if host != "" && host != corev1.ClusterIPNone {
			hosts = append(hosts, host)
		}
	}
	add(m.volume.saved.Address)
	for _, service := range kube.List[*corev1.Service](cache, corev1.SchemeGroupVersion.WithKind("Service")) {
		selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
		selected := slices.DeleteFunc(kube.List[*corev1.Pod](cache, kube.PodKind), func(pod *corev1.Pod) bool {
			return !selector.Matches(labels.Set(pod.Labels))
		})
		if !selector.Empty() && len(selected) == 1 && selected[0].Name == m.pod.Name {
			add(service.Name)
			add(service.Spec.ClusterIP)
		}
	}
	slices.Sort(hosts)
	return hosts
}

// observeSurroundings takes each change, since one of a pod's labels or of a Service may lead a replica elsewhere.
func (f *Fleet) observeSurroundings(before, after kube.Object) {
	if f.options.Spec.Primary == nil {
		return
	}
	switch cmp.Or(after, before).(type) {
	case *corev1.Service:
		f.wakeAll()
	case *corev1.Pod:
		if before == nil || after == nil || !maps.Equal(before.GetLabels(), after.GetLabels()) ||
			kube.Terminating(before) != kube.Terminating(after) {
			f.wakeAll()
		}
	}
}
