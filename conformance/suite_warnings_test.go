package conformance_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/ginkgoadapter"
)

// showWarnings makes the two tests below run.
const showWarnings = "SEATRIAL_TEST_SHOW_WARNINGS"

// warningSuite has one warning in each of its runs.
func warningSuite(t *testing.T) conformance.Suite {
	if os.Getenv(showWarnings) == "" {
		t.Skip("it is run by TestAWarningIsShownOnce")
	}
	return conformance.Suite{
		Target: ordersWith(t), Operator: habits{poll: time.Minute}.run,
		Scenarios: []string{"member-down", "rollout-with-member-down"},
	}
}

func TestWarningPlainly(t *testing.T) { conformance.Test(t, warningSuite(t)) }

func TestWarningInGinkgo(t *testing.T) {
	ginkgoadapter.Describe(t, "orders", warningSuite(t))
	RunSpecs(t, "orders")
}

func TestAWarningIsShownOnce(t *testing.T) {
	for test, want := range map[string]string{
		"TestWarningPlainly": "warn  slow-status  in 2 runs", "TestWarningInGinkgo": "warning: slow-status",
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+test, "-ginkgo.no-color")
		cmd.Env = append(os.Environ(), showWarnings+"=1")
		output, err := cmd.CombinedOutput()
		if text := string(output); err != nil || !strings.Contains(text, want) || strings.Count(text, "saying ready") != 1 {
			t.Errorf("%s: %v\n%s", test, err, text)
		}
	}
}
