package fields

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/conformance/target"
)

func TestTheSizeAndTheKeyOfAGroupAreLeftAlone(t *testing.T) {
	pools, err := target.Load("../../../examples/pools/target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"spec.pools[0].name", "spec.pools[0].count"} {
		if !slices.ContainsFunc(reservedBy(pools), func(reserved string) bool { return isWithin(path, reserved) }) {
			t.Errorf("%s may be changed", path)
		}
	}
}
