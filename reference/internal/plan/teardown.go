package plan

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/seatrial/seatrial/reference/api"
)

// tearDown removes what the garbage collector would not, or not in order, and then lets the Database go.
func (p *planner) tearDown() {
	if !controllerutil.ContainsFinalizer(p.DB, api.Finalizer) {
		return
	}
	p.Status.WaitingFor = ""
	if controllerutil.ContainsFinalizer(p.DB, metav1.FinalizerOrphanDependents) {
		p.waitFor("its children to be orphaned")
		return
	}
	if p.Set != nil && controllerutil.ContainsFinalizer(p.Set, metav1.FinalizerOrphanDependents) {
		p.waitFor("the StatefulSet to let go of its pods")
		return
	}
	p.stopStrays()
	if doomed := p.membersToStop(); len(doomed) > 0 {
		p.waitFor("the members to stop")
		for _, obj := range doomed {
			p.Actions = append(p.Actions, Action{Verb: Delete, Object: obj, Final: true})
		}
		return
	}
	if p.decide.InstallerIsBusy(p.Infrastructure) {
		p.waitFor("the installer to finish")
		return
	}

	remoteIsClean := p.Status.Remote == api.Cleaned || p.decide.RemoteIsGone(p.State)
	if p.decide.MayUndoInfrastructure(remoteIsClean) {
		p.undoInfrastructure()
	}
	if !remoteIsClean {
		p.waitFor("the remote machine sets to go")
		p.do(CleanRemote, p.DB)
	}
	if p.Status.WaitingFor == "" {
		db := p.DB.DeepCopy()
		controllerutil.RemoveFinalizer(db, api.Finalizer)
		p.do(Update, db)
	}
}

// stopStrays deletes the pods that a replaced StatefulSet left to a successor which will now never come.
// A claim that is no longer the Database's shows an orphan delete, which leaves its pod too.
func (p *planner) stopStrays() {
	for _, m := range p.From(0) {
		if m.Pod != nil && !m.Terminating() && len(m.Pod.OwnerReferences) == 0 &&
			(m.Claim == nil || metav1.IsControlledBy(m.Claim, p.DB)) {
			p.waitFor("the members to stop")
			p.do(Delete, m.Pod)
		}
	}
}

// membersToStop returns the StatefulSet, and after it the claims, which its controller would make again.
// The collector would take them only once the rest is done, and a remote cluster can hold that up for long.
func (p *planner) membersToStop() []client.Object {
	if p.Set != nil && p.Set.DeletionTimestamp == nil && metav1.IsControlledBy(p.Set, p.DB) {
		return []client.Object{p.Set}
	}
	var doomed []client.Object
	for _, claim := range p.Claims {
		if claim.DeletionTimestamp == nil && p.decide.OwnsClaim(p.DB, claim) {
			doomed = append(doomed, claim)
		}
	}
	return doomed
}

func (p *planner) undoInfrastructure() {
	if p.Master != nil {
		p.waitFor("the master machine set to go")
		p.do(Delete, p.Master)
	}
	if p.Infrastructure != nil {
		p.waitFor("the infrastructure to go")
		p.do(Delete, p.Infrastructure)
	}
}

// keepsChildren stops at deletion, or a foreground delete would never end.
func keepsChildren(db *api.Database) bool { return db.DeletionTimestamp == nil }

// ownsClaim goes by UID. The Database may be a stale view of one whose name has been taken again.
func ownsClaim(db *api.Database, claim *corev1.PersistentVolumeClaim) bool {
	return metav1.IsControlledBy(claim, db)
}

// installerIsBusy makes teardown wait, or the installer would build on after it. One that has not
// begun is no matter: its first write and the delete both carry a resourceVersion.
func installerIsBusy(infra *api.Infrastructure) bool {
	return infra != nil && infra.Status.Phase == api.Installing
}

// remoteIsGone knows that a cluster with no masters will never answer.
func remoteIsGone(s *State) bool { return s.Master == nil }

// mayUndoInfrastructure waits for the remote sets, whose machines stand on it.
func mayUndoInfrastructure(remoteIsClean bool) bool { return remoteIsClean }
