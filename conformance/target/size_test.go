package target

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/conformance/contract"
)

func TestASizeThatTheCRDDoesNotAllow(t *testing.T) {
	loaded, err := LoadFS(checkout(t, startingWith("budget: 1"), ""), "t")
	if err != nil {
		t.Fatal(err)
	}
	replicas, _ := loaded.resourceSchema().field([]string{"spec", "replicas"})
	replicas["minimum"], replicas["maximum"] = int64(1), 5.0
	for size, want := range map[int]string{
		0: "the CRD allows no size below 1 in spec.replicas", 1: "<nil>",
		6: "the CRD allows no size above 5 in spec.replicas", 5: "<nil>",
	} {
		if got := fmt.Sprint(loaded.checkBounds(contract.Group{Replicas: "spec.replicas"}, size)); got != want {
			t.Errorf("%d: got %q, want %q", size, got, want)
		}
	}
}
