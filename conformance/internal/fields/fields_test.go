package fields

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/conformance/target"
)

func TestEachFieldGetsValidValuesAndAWayBack(t *testing.T) {
	described, err := target.Load("testdata/target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	markers, got := regexp.MustCompile(`st[0-9a-f]{4}`), map[string]string{}
	all := Of(described, 1)
	for _, f := range all {
		var steps []string
		for _, step := range f.Sets {
			steps = append(steps, string(step.Set.Value))
		}
		text := strings.TrimSpace(strings.Join(append(steps, f.Undo.String(), f.Remove.String()), " "))
		got[f.Path] = strings.ReplaceAll(markers.ReplaceAllString(text, "*"), `"`, "")
	}
	want := map[string]string{
		"spec.backup.compress": "{compress:true,url:http://*a.invalid} {compress:false,url:http://*a.invalid} " +
			"unset: spec.backup",
		"spec.backup.url": "{url:http://*a.invalid} {url:http://*b.invalid} unset: spec.backup",
		"spec.keep":       "31s 47s unset: spec.keep",
		"spec.labels": "{*a:*a,team:a} {*b:*b,team:a} set: {path: spec.labels, value: {team:a}} " +
			"unset: spec.labels",
		"spec.level":           "debug unset: spec.level",
		"spec.pools[0].weight": "6 unset: spec.pools[0].weight",
		"spec.tolerations": "[{effect:NoSchedule,key:*a,operator:Exists}] [{effect:NoSchedule,key:*b,operator:Exists}] " +
			"unset: spec.tolerations",
		"spec.tuning.compaction": "{compaction:leveled} {compaction:tiered} unset: spec.tuning",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	first := []string{all[1].Path, all[2].Path}
	if slices.Sort(first); all[0].Path != "spec.tuning.compaction" || first[0] != "spec.labels" ||
		first[1] != "spec.tolerations" {
		t.Errorf("the first are %s and %s", all[0].Path, first)
	}
}
