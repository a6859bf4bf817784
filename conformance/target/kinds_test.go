package target

import (
	"fmt"
	"strings"
	"testing"
)

func TestABrokenVersionMayNotMatchAGoodOne(t *testing.T) {
	for _, c := range []struct{ next, broken, alsoBreaks string }{
		{"orders:2-ubi", "2", "orders:2-ubi"},
		{"orders:2", "1", "orders:1"},
		{"orders:1.2.3", "1.2", ""},
	} {
		upgrade := fmt.Sprintf("upgrade: {path: spec.image, next: %q, broken: %q}", c.next, c.broken)
		_, err := LoadFS(checkout(t, startingWith(upgrade), ""), "t")
		want := fmt.Sprintf("t:1: broken %q would also break the pods of the good version %q", c.broken, c.alsoBreaks)
		if c.alsoBreaks == "" && err != nil || c.alsoBreaks != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", upgrade, err)
		}
	}
}
