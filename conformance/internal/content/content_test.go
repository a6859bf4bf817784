package content

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/sim/trace"
)

func TestOnlyWhatTellsSpecsApartIsKept(t *testing.T) {
	sample := func(spec, level, password, address string) Sample {
		return Sample{Spec: []byte(spec), Content: Content{
			{"ConfigMap db", "data.file"}:    {"level=" + level, "password=" + password, "port=80"},
			{"ConfigMap db", "data.peer"}:    {address},
			{"ConfigMap db", "data.same"}:    {"same"},
			{"Secret db-" + password, ""}:    {exists},
			{"Service db", "spec.addresses"}: {spec},
		}}
	}
	got := Contrast([][]Sample{
		{sample("192.0.2.1", "info", "a", "10.0.0.1"), sample("192.0.2.1", "info", "b", "10.0.0.1")},
		{sample("192.0.2.2", "debug", "c", "10.0.0.2"), sample("192.0.2.2", "debug", "d", "10.0.0.2")},
	})
	want := []trace.Field{
		{Object: "ConfigMap db", Path: "data.file", Values: []string{"level=debug", "port=80"}},
		{Object: "Service db", Path: "spec.addresses", Values: []string{"192.0.2.2"}},
	}
	if diff := cmp.Diff(want, got[1]); diff != "" {
		t.Error(diff)
	}
}

func TestWhatAnOperatorCannotOrNeedNotChangeIsExcusable(t *testing.T) {
	for _, c := range []struct {
		places    []Place
		excusable bool
	}{
		{[]Place{{"StatefulSet db", "spec.template.spec.tolerations[].key"}}, false},
		{[]Place{{"StatefulSet db", "spec.template.metadata.annotations.team"}}, true},
		{
			[]Place{{"StatefulSet db", "spec.template.spec.volumes[].name"}, {"StatefulSet db", "spec.serviceName"}}, true,
		},
		{[]Place{{"Service db", "spec.selector.team"}, {"StatefulSet db", "spec.selector.matchLabels.team"}}, false},
		{[]Place{{"Service metrics", ""}}, false},
		{[]Place{{"ConfigMap db-old", ""}}, true},
		{[]Place{{"ConfigMap db", "data.level"}}, false},
	} {
		var differences []Difference
		for _, place := range c.places {
			differences = append(differences, Difference{Place: place})
		}
		if excuse(differences); differences[0].Excusable != c.excusable {
			t.Errorf("%v: got %t", c.places, !c.excusable)
		}
	}
}

func TestAChildThatOnlyABootstrapNeedsIsLeftOut(t *testing.T) {
	finished := Sample{Content: Content{}, Passing: []string{"Role discovery"}}
	unfinished := Sample{Content: Content{{"Role discovery", ""}: {exists}, {"Service metrics", ""}: {exists}}}
	want := []trace.Field{{Object: "Service metrics", Values: []string{exists}}}
	if diff := cmp.Diff(want, Contrast([][]Sample{{finished}, {unfinished}})[1]); diff != "" {
		t.Error(diff)
	}
}
