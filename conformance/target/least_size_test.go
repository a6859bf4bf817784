package target

import (
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/seatrial/seatrial/scenarios"
)

func TestASizeBelowTheCRDsMinimumIsNotOwed(t *testing.T) {
	crd := regexp.MustCompile(`replicas: \{type: integer`).
		ReplaceAllString(read(t, "testdata/config/crd/bases/orders.yaml"), "$0, minimum: 2")
	for _, test := range []struct {
		keys, steps string
		owed        bool
	}{
		{"", "create: 3, scale: 2", true},
		{"", "create: 3, scale: 0", false},
		{"", "create: 1", false},
		{"refusesShrink: admission", "create: 3, scale: 1", true},
	} {
		files, _ := checkout(t, startingWith(test.keys), "").(fstest.MapFS)
		files["config/crd/bases/orders.yaml"].Data = []byte(crd)
		loaded, err := LoadFS(files, "t")
		if err != nil {
			t.Fatal(err)
		}
		s, err := scenarios.Parse("s",
			[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: s, steps: ["+test.steps+"]}"))
		if err != nil {
			t.Fatal(err)
		}
		if err := loaded.CheckSizes(s); (err == nil) != test.owed {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
