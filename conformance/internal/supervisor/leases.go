package supervisor

import (
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// bySupervisor is the author of a lease's release. It is not the scenario, whose writes are input to the operator.
const bySupervisor = "supervisor"

var leaseKind = coordinationv1.SchemeGroupVersion.WithKind("Lease")

// leases tells the locks that the operator has taken from the leases that it only looks after for others.
type leases struct {
	// taken has, by name, each lease as it was when it got its present holder.
	taken map[string]*coordinationv1.Lease
	// written holds the resourceVersions with which the operator's writes to leases were answered.
	written map[string]bool
}

// Observe takes each change in the run's namespace.
func (s *Supervisor) Observe(change *trace.Change) {
	lease, ok := change.Object.(*coordinationv1.Lease)
	if !ok {
		return
	}
	l := &s.leases
	if before := l.taken[lease.Name]; change.Type == watch.Deleted {
		delete(l.taken, lease.Name)
	} else if before == nil || holder(before) != holder(lease) {
		l.taken[lease.Name] = lease
	}
}

// noting passes the operator's requests on to record.
func (l *leases) noting(record func(time.Time, trace.Request)) func(time.Time, trace.Request) {
	l.taken, l.written = map[string]*coordinationv1.Lease{}, map[string]bool{}
	return func(sent time.Time, request trace.Request) {
		if request.Group == coordinationv1.GroupName && request.ResourceVersion != "" {
			l.written[request.ResourceVersion] = true
		}
		record(sent, request)
	}
}

func holder(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

// isLock reports whether the operator named the holder of a lease, and not on behalf of a member or a resource.
func (l *leases) isLock(s *model.State, taken *coordinationv1.Lease) bool {
	ownedByResource := metav1.GetControllerOfNoCopy(taken) != nil || s.Objects.Owned(taken)
	ofMember := s.Members.Of(taken) != nil || s.Members.InPod(taken.Name) != nil || s.Members.InPod(holder(taken)) != nil
	return holder(taken) != "" && l.written[taken.ResourceVersion] && !ownedByResource && !ofMember
}

// releaseLocks gives up the leader locks of an operator that has ended, so that the next need not wait for them to
// run out. It reports false if it should be tried again.
func (l *leases) releaseLocks(run *loop.Loop) bool {
	api := run.Recorder.API(trace.Main, bySupervisor, run.Session.API())
	for _, obj := range run.State.Objects.Main.OfKind(leaseKind) {
		taken := l.taken[obj.GetName()]
		if taken == nil || !l.isLock(run.State, taken) {
			continue
		}
		live, err := api.Get(run.Ctx, kube.RefOf(taken))
		if lease, ok := live.(*coordinationv1.Lease); err == nil && ok && holder(lease) == holder(taken) {
			// This is what client-go writes when a leader steps down.
			patch := fmt.Appendf(nil,
				`{"metadata":{"resourceVersion":%q},"spec":{"holderIdentity":"","leaseDurationSeconds":1}}`, lease.ResourceVersion)
			_, err = api.Patch(run.Ctx, kube.RefOf(lease), "", patch)
		}
		// Its last renewal may still have been on its way, or the API server may be restarting.
		// After any other refusal the next start waits for the lease, as it would in a real cluster.
		if apierrors.IsConflict(err) || apierrors.IsServiceUnavailable(err) {
			return false
		}
	}
	return true
}
