package limits

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

// A workload whose pod template grows so many times in a row is in a loop. Each round costs more than the last, so the
// other limits would be slow to come.
const (
	maxGrowths       = 30
	growthsPerMember = 6
)

// swelling counts how often in a row each pod template has grown.
type swelling struct {
	byUID map[types.UID]growth
	most  int
	worst kube.Ref
}

type growth struct{ size, times int }

func (s *swelling) add(obj kube.Object) {
	var size int
	switch obj := obj.(type) {
	case *appsv1.StatefulSet:
		size = obj.Spec.Template.Size()
	case *appsv1.Deployment:
		size = obj.Spec.Template.Size()
	default:
		return
	}
	if s.byUID == nil {
		s.byUID = map[types.UID]growth{}
	}
	g := s.byUID[obj.GetUID()]
	if size < g.size {
		g.times = 0
	} else if size > g.size {
		g.times++
	}
	s.byUID[obj.GetUID()] = growth{size: size, times: g.times}
	if g.times > s.most {
		s.most, s.worst = g.times, kube.RefOf(obj)
	}
}
