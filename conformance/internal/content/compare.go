package content

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// Difference is a value that belongs to another spec than the resource's, or one of its own that is missing.
type Difference struct {
	Place
	Value   string
	Missing bool
	// Excusable says that it is in a label or an annotation, or that an operator may have no choice.
	Excusable bool
}

// Kind is that of the child.
func (d Difference) Kind() string {
	kind, _, _ := strings.Cut(d.Object, " ")
	return kind
}

func (d Difference) String() string {
	switch {
	case d.Path == "" && d.Missing:
		return d.Object + " is missing, though a fresh creation of the same spec has it."
	case d.Path == "":
		return d.Object + " is left from an earlier spec: a fresh creation of the present one does not have it."
	case d.Missing:
		return fmt.Sprintf("%s lacks %.80q in %s, though a fresh creation of the same spec has that.",
			d.Object, d.Value, d.Path)
	}
	return fmt.Sprintf("%s still has %.80q in %s, from an earlier spec: a fresh creation of the present one does not.",
		d.Object, d.Value, d.Path)
}

// Compare returns the first difference at each place. It reports false if no creation has the resource's present spec.
func Compare(s *model.State) (differences []Difference, compared bool) {
	creations, spec := s.Header.Creations, decoded(Spec(s))
	now := slices.IndexFunc(creations, func(c trace.Creation) bool {
		return c.Spec != nil && reflect.DeepEqual(decoded(c.Spec), spec)
	})
	if now < 0 {
		return nil, false
	}
	have, known := Of(s, nil), Content{}
	for _, c := range creations {
		for _, f := range c.Fields {
			known[Place{f.Object, f.Path}] = append(known[Place{f.Object, f.Path}], f.Values...)
		}
	}
	surplus := ""
	for _, f := range creations[now].Fields {
		place := Place{f.Object, f.Path}
		// The fields of a child say no more if the child itself is missing or left over. It comes first in the list.
		if f.Path != "" && (f.Object == surplus || have[Place{Object: f.Object}] == nil) {
			continue
		}
		if d, found := differ(have[place], f.Values, known[place]); found {
			if d.Place = place; f.Path == "" {
				surplus = f.Object
			}
			differences = append(differences, d)
		}
	}
	excuse(differences)
	return differences, true
}

func decoded(data json.RawMessage) (value any) {
	_ = json.Unmarshal(data, &value) // what is not JSON equals no spec
	return value
}

// differ compares the values at one place. known are those that any creation has there.
func differ(have, want, known []string) (Difference, bool) {
	for _, value := range have {
		if slices.Contains(known, value) && !slices.Contains(want, value) {
			return Difference{Value: value}, true
		}
	}
	// A value that no creation has may be the wanted one in another form.
	if slices.ContainsFunc(have, func(value string) bool { return !slices.Contains(known, value) }) {
		return Difference{}, false
	}
	for _, value := range want {
		if !slices.Contains(have, value) {
			return Difference{Value: value, Missing: true}, true
		}
	}
	return Difference{}, false
}

var (
	metadata = regexp.MustCompile(`(^|\.)metadata\.(labels|annotations)\.`)
	// immutable matches the kind and the path of what the API server lets nobody change.
	immutable = regexp.MustCompile(`^(StatefulSet spec\.(volumeClaimTemplates|serviceName|podManagementPolicy|` +
		`revisionHistoryLimit)|(StatefulSet|Deployment|DaemonSet) spec\.selector|RoleBinding roleRef|Secret type|` +
		`Service spec\.loadBalancerClass)`)
)

func excuse(differences []Difference) {
	// The rest of a child may have to fit the part that cannot change, as a mount does its claim.
	frozen := map[string]bool{}
	for _, d := range differences {
		frozen[d.Object] = frozen[d.Object] || immutable.MatchString(d.Kind()+" "+d.Path)
	}
	for i, d := range differences {
		// Old configuration and credentials are often kept for the way back.
		kept := !d.Missing && (d.Kind() == "Secret" || d.Kind() == "ConfigMap" && d.Path == "")
		differences[i].Excusable = kept || frozen[d.Object] || metadata.MatchString(d.Path)
	}
}
