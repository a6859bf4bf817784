package trial

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// Outcome is a run, with its files.
type Outcome struct {
	Run   reports.Run
	Trace *trace.Trace
	Log   string
}

// sight is what a run showed.
type sight struct {
	Outcome
	// rests has the cluster at the end of each wait of the scenario.
	rests []rest
	// listed says that the operator asked for its resource.
	listed   bool
	panicked bool
	// calls has the operator's calls to members, and denied the requests that its roles do not allow.
	calls  []trace.Call
	denied []string
	// absent has the objects that the operator last asked for in vain.
	absent []string
}

// rest is the cluster at the end of a wait.
type rest struct {
	// pods leaves out those of Jobs, and those that are terminating.
	pods         []*corev1.Pod
	claims, sets int
	services     []*corev1.Service
	secrets      []*corev1.Secret
	// idleLeases has the names of the Leases that nobody holds.
	idleLeases []string
	resource   map[string]any
	// statuses are those that the resource has had since the rest before.
	statuses []map[string]any
	// lateWrite says that the operator wrote the resource when all else had long been quiet.
	lateWrite bool
	// took is the time from the rest before to the last change of a pod.
	took time.Duration
}

func (r rest) status() map[string]any {
	status, _ := r.resource["status"].(map[string]any)
	return status
}

func (r rest) allReady() bool {
	return len(r.pods) > 0 && !slices.ContainsFunc(r.pods, func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
	})
}

// at is empty for a wait that the run did not finish.
func (s *sight) at(i int) rest {
	if i < len(s.rests) {
		return s.rests[i]
	}
	return rest{}
}

// counted returns the pods of the workloads that a growth made larger, which are sure to be members.
func (s *sight) counted() []*corev1.Pod {
	before, after := byWorkload(s.at(0).pods), byWorkload(s.at(1).pods)
	return slices.DeleteFunc(slices.Clone(s.at(1).pods), func(pod *corev1.Pod) bool {
		return len(before[workloadOf(pod)]) == len(after[workloadOf(pod)])
	})
}

func look(o Outcome) *sight {
	s := &sight{Outcome: o}
	if o.Trace == nil {
		return s
	}
	var (
		objects        = map[types.UID]trace.Object{}
		now            rest
		waiting        bool
		since, lastPod time.Duration
	)
	for _, e := range o.Trace.Events {
		switch change := e.Change; {
		case e.Step != nil && waiting:
			now.took = max(0, lastPod-since)
			s.rests = append(s.rests, now.with(objects))
			now, since = rest{resource: now.resource}, e.At
			fallthrough
		case e.Step != nil:
			waiting = e.Step.Text == waitStep.String()
		case e.Process != nil:
			s.panicked = s.panicked || e.Process.State == trace.Panicked
		case e.Call != nil:
			s.calls = append(s.calls, *e.Call)
		case e.Request != nil && e.Actor == trace.ByOperator:
			s.request(e.Request)
		case change == nil || e.Cluster == trace.Remote:
		case kube.KindOf(change.Object).Kind == o.Trace.Header.Resource.Kind:
			now.resource, _ = kube.Fields(change.Object) // it came from JSON
			now.statuses = append(now.statuses, now.status())
			now.lateWrite = now.lateWrite || e.Actor == trace.ByOperator && e.At-max(since, lastPod) > pause/2
		case change.Type == watch.Deleted:
			delete(objects, change.Object.GetUID())
		default:
			objects[change.Object.GetUID()] = change.Object
			if _, isPod := change.Object.(*corev1.Pod); isPod && e.Actor != trace.ByOperator {
				lastPod = e.At
			}
		}
	}
	return s
}

func (s *sight) request(r *trace.Request) {
	subject := r.Subject()
	s.listed = s.listed || r.Resource == s.Trace.Header.Resource.Plural && r.Code == http.StatusOK
	if s.absent = slices.DeleteFunc(s.absent, func(name string) bool { return name == subject }); r.Verb == "get" &&
		r.Code == http.StatusNotFound && !r.IsHousekeeping() {
		s.absent = append(s.absent, subject)
	}
	if what := r.Verb + " " + r.Resource; r.Denied && !slices.Contains(s.denied, what) {
		s.denied = append(s.denied, what)
	}
}

func (r rest) with(objects map[types.UID]trace.Object) rest {
	for _, obj := range objects {
		if obj.GetDeletionTimestamp() != nil {
			continue
		}
		switch obj := obj.(type) {
		case *corev1.Pod:
			if ownerOf(obj).Kind != "Job" {
				r.pods = append(r.pods, obj)
			}
		case *corev1.PersistentVolumeClaim:
			r.claims++
		case *appsv1.StatefulSet:
			r.sets++
		case *corev1.Service:
			r.services = append(r.services, obj)
		case *corev1.Secret:
			r.secrets = append(r.secrets, obj)
		case *coordinationv1.Lease:
			if obj.Spec.HolderIdentity == nil {
				r.idleLeases = append(r.idleLeases, obj.Name)
			}
		}
	}
	slices.SortFunc(r.pods, byName)
	slices.SortFunc(r.services, byName)
	slices.SortFunc(r.secrets, byName)
	return r
}

func byName[T metav1.Object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }

// ownerOf is empty for a pod with no controller.
func ownerOf(pod *corev1.Pod) metav1.OwnerReference {
	if owner := metav1.GetControllerOf(pod); owner != nil {
		return *owner
	}
	return metav1.OwnerReference{}
}
