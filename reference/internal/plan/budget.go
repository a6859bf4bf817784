package plan

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/reference/api"
)

// budget keeps the PodDisruptionBudget, which holds a drain to the rule that the operator's own restarts follow.
func (p *planner) budget() {
	switch want := budgetOf(p.DB, p.decide.EvictionLimit(p.State)); {
	case p.Budget == nil:
		p.do(Create, want)
	case !equality.Semantic.DeepEqual(p.Budget.Spec, want.Spec):
		budget := p.Budget.DeepCopy()
		budget.Spec = want.Spec
		p.do(Update, budget)
	}
}

func budgetOf(db *api.Database, limit policyv1.PodDisruptionBudgetSpec) *policyv1.PodDisruptionBudget {
	limit.Selector = &metav1.LabelSelector{MatchLabels: labelsOf(db)}
	return &policyv1.PodDisruptionBudget{ObjectMeta: childOf(db, db.Name), Spec: limit}
}

// evictionLimit names no size. Kubernetes counts from the StatefulSet's, which is right at each step of a change.
func evictionLimit(*State) policyv1.PodDisruptionBudgetSpec {
	return policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1))}
}
