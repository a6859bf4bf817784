package member

import (
	"github.com/google/cel-go/common/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// varsOf computes each variable on first use, since most expressions and patches read none.
func varsOf(view *View, self Info, get func() State) expr.Vars {
	return expr.Vars{
		"member":   func() any { return self.fields() },
		"object":   expr.Lazy(func() kube.Object { return view.Object }),
		"pod":      expr.Lazy(func() kube.Object { return view.Reader.find(PodName) }),
		"resource": expr.Lazy(func() kube.Object { return view.Reader.find(ResourceName) }),
		"objects": func() any {
			related, err := view.Reader.related()
			if err != nil {
				return types.WrapErr(err)
			}
			return related
		},
		"members": func() any {
			var members []map[string]any
			for _, info := range get().Members {
				members = append(members, info.fields())
			}
			return members
		},
		"settings": func() any {
			var settings map[string]any
			if err := utiljson.Unmarshal(get().Settings, &settings); err != nil {
				return types.WrapErr(err)
			}
			return settings
		},
	}
}

func (p *Process) varsWith(view *View, saved PersistentState) expr.Vars {
	return varsOf(view, view.info(saved), func() State {
		p.readsPeers = true
		return view.State(saved)
	})
}
