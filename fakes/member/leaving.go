package member

import (
	"context"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// wishes says whether the operator wants the member to leave, and whether it has taken such a request back.
func (p *Process) wishes(view *View) (leave, stay bool, err error) {
	request := view.memory(p.saved).decommission(p.spec.knownAs(p.saved.ID, p.saved.Name))
	leave, err = p.spec.AsksToLeave(view.Object)
	leave = leave || request.stands()
	// An object that is gone for a moment takes nothing back.
	unknown := p.spec.LeaveWhen != "" && view.Object == nil
	return leave, !leave && (request.Version > 0 || p.spec.Rejoins && !unknown), err
}

func (p *Process) leave(view *View) error {
	if view.Faults.HoldLeaving || p.working {
		return nil
	}
	next := p.saved
	if next.serves() {
		if p.spec.Quorum != "" && !next.hasQuorum(view.Peers) {
			return nil
		}
		next, _ = next.with(next.entry(true))
	}
	next.Phase = Left
	return p.transition(next, trace.Left)
}

// stay takes a member that is leaving back to where it was, and has one that has left join again.
func (p *Process) stay(ctx context.Context, view *View) error {
	switch {
	case p.saved.Phase == Leaving && p.saved.serves():
		return p.begin(ctx, view, Joined)
	case p.saved.Phase == Leaving, p.spec.Rejoins:
		return p.begin(ctx, view, Joining)
	}
	return nil
}

// rejoin ends the joining of a member that had left. Operators clear a drain as soon as they have removed its member,
// and one that is shutting down must not come back into the member list for that.
func (p *Process) rejoin(view *View) error {
	if pod := view.Reader.find(PodName); pod != nil && kube.Terminating(pod) {
		return nil
	}
	next := p.saved
	next.Phase = Joined
	next.Returns++
	next, _ = next.with(next.entry(false))
	return p.transition(next, trace.Joined)
}
