package simulated

import (
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/seatrial/seatrial/internal/kube"
)

func TestRunsDoNotSharePodAddresses(t *testing.T) {
	first, release := reserve(func() string { return rand.String(8) })
	twin := ""
	for i := 0; twin == "" || kube.BlockAddress(twin, 0, 1) != kube.BlockAddress(first, 0, 1); i++ {
		twin = strconv.Itoa(i)
	}
	twinFirst := func() string {
		names := []string{twin}
		name, release := reserve(func() string {
			names = append(names, rand.String(8))
			return names[len(names)-2]
		})
		release()
		return name
	}

	if twinFirst() == twin {
		t.Errorf("%s and %s have the same addresses, and both were given out", first, twin)
	}
	release()
	if got := twinFirst(); got != twin {
		t.Errorf("after the release: got %s, want %s", got, twin)
	}
}
