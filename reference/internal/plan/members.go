package plan

import (
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/reference/api"
)

// members plans the StatefulSet and all that each member has.
func (p *planner) members() {
	from, marked := p.decide.JoiningFrom(p.Set)
	if p.Set == nil {
		p.waitFor("the StatefulSet")
		p.createSet()
		return
	}
	if p.Set.DeletionTimestamp != nil {
		p.waitFor("the StatefulSet to be replaced")
		p.growClaims()
		return
	}

	unmark := marked && !p.decide.KeepsMarker(p.State, from)
	template := p.decide.NextTemplate(p.Set.Spec.Template, p.template())
	drifted := p.decide.TemplateDrifted(p.Set.Spec.Template, template)
	size, steady := p.resize()
	switch {
	case unmark || drifted || size != p.Size():
		set := p.Set.DeepCopy()
		set.Spec.Replicas = ptr.To(size)
		if drifted {
			p.waitFor("the members to be upgraded")
			set.Spec.Template = template
		}
		if unmark {
			delete(set.Annotations, api.JoinMarker)
		}
		// In the same write as the growth, so that no new member can start without it.
		if size > p.Size() && p.Size() > 0 {
			mark(set, p.Size())
		}
		p.do(Update, set)
	case steady && ClaimTemplateIsSmall(p.State):
		// The template is immutable. The pods stay, and the next StatefulSet adopts them.
		p.waitFor("the StatefulSet to be replaced")
		p.do(Orphan, p.Set)
	default:
		p.roll(steady)
	}
	p.growClaims()
	p.awaitMembers()
}

// createSet makes the first StatefulSet, or one for the members that outlived the last.
func (p *planner) createSet() {
	size, found := int32(0), false
	for _, m := range p.From(0) {
		if m.Pod == nil && m.Claim == nil {
			// The last StatefulSet may have given it a place, and gone before it made the pod.
			if m.unclaimed() && !m.retired() && m.Ordinal == size && size < p.DB.Spec.Replicas {
				size++
			}
			continue
		}
		found = true
		if !p.hasLeft(m) && !m.retired() && (m.Claim == nil || m.Claim.DeletionTimestamp == nil) {
			size = m.Ordinal + 1
		}
	}
	if !found {
		size = p.DB.Spec.Replicas
		p.preparePilots(0, size)
	}
	set := statefulSet(p.DB, size)
	set.Spec.Selector.MatchLabels, set.Spec.Template = p.decide.Selector(p.State), p.template()
	if found {
		// Whether the last one was marked is lost with it.
		mark(set, 0)
	}
	p.do(Create, set)
}

func (p *planner) awaitMembers() {
	for _, m := range p.Below(p.Size()) {
		if !m.Available() || m.Phase() != api.Joined {
			p.waitFor("every member to be ready")
		}
	}
}

func (p *planner) name(m Member) string { return MemberName(p.DB, m.Ordinal) }
