package target

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/seatrial/seatrial/scenarios"
)

// withSizeSchema loads a target with more keys, whose CRD says more of the size.
func withSizeSchema(t *testing.T, keys, schema string) (*Target, error) {
	t.Helper()
	const crd, size = "config/crd/bases/orders.yaml", "replicas: {type: integer"
	files, _ := checkout(t, startingWith(keys), "").(fstest.MapFS)
	files[crd].Data = []byte(strings.ReplaceAll(read(t, "testdata/"+crd), size, size+schema))
	return LoadFS(files, "t")
}

func TestSizesThatAreNotOwed(t *testing.T) {
	const bounds, odd = ", minimum: 2, maximum: 5", ", enum: [1, 3, 5]"
	scale := func(to int) scenarios.Step { return scenarios.Step{Scale: &scenarios.Scale{To: to}} }
	for _, test := range []struct {
		keys, schema string
		step         scenarios.Step
		want         string
	}{
		{"", bounds, scale(2), "<nil>"},
		{"", bounds, scale(5), "<nil>"},
		{"", bounds, scale(1), "the CRD allows no size below 2 in spec.replicas"},
		{"", bounds, scale(6), "the CRD allows no size above 5 in spec.replicas"},
		{"refusesShrink: admission", bounds, scale(1), "<nil>"},
		{"refusesShrink: admission", bounds, scenarios.Step{Create: new(1)}, "the CRD allows no size below 2 in spec.replicas"},
		{"minSize: 2", "", scale(2), "<nil>"},
		{"minSize: 2", "", scale(1), "the target's minSize allows no size below 2"},
		{"", odd, scale(5), "<nil>"},
		{"", odd, scale(4), "the only sizes allowed are [1 3 5]"},
		{"sizes: [3, 5]", odd, scale(1), "the only sizes allowed are [3 5]"},
	} {
		loaded, err := withSizeSchema(t, test.keys, test.schema)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(loaded.CheckGroup(test.step)); got != test.want {
			t.Errorf("%s with %q and %q: got %q, want %q", test.step, test.keys, test.schema, got, test.want)
		}
	}
}

func TestSizesMustRise(t *testing.T) {
	for _, sizes := range []string{"[]", "[3, 1]", "[3, 3]", "[-1, 3]"} {
		if _, err := withSizeSchema(t, "sizes: "+sizes, ""); err == nil || !strings.Contains(err.Error(), "t:") {
			t.Errorf("%s: got %v", sizes, err)
		}
	}
}

func TestAScenarioFileIsNotFittedInSilence(t *testing.T) {
	loaded, err := withSizeSchema(t, "sizes: [1, 3, 5]", "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = loaded.ParseScenario("mine.yaml",
		[]byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: s\nsteps:\n- create: 3\n- scale: 4\n"))
	if want := "mine.yaml:6: the only sizes allowed are [1 3 5]"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
