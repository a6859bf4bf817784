// Package ginkgoadapter makes Ginkgo specs of a conformance.Suite.
package ginkgoadapter

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/reports"
)

// Describe adds a container with a spec for each scenario, labelled with the features that it needs.
// The decorators are the container's.
//
// Call it from the test function, before RunSpecs: virtual time needs the real *testing.T, which GinkgoT is not.
func Describe(t *testing.T, text string, suite conformance.Suite, decorators ...any) {
	ginkgo.GinkgoHelper()
	ginkgo.Describe(text, decorators, func() {
		cases, err := suite.Cases()
		if err != nil {
			ginkgo.It("has a target and scenarios that can be read", func() { ginkgo.Fail(err.Error()) })
		}
		var warnings reports.Warnings
		for _, c := range cases {
			var labels ginkgo.Labels
			for _, feature := range c.Scenario.Features() {
				labels = append(labels, string(feature))
			}
			ginkgo.It(c.Scenario.Name, labels, func(ctx ginkgo.SpecContext) {
				result := c.Run(ctx, t)
				// A warning is reported by the first spec that meets it.
				for _, warning := range warnings.Add(result) {
					ginkgo.AddReportEntry("warning: "+warning.Kind, inert.Text(warning.Message))
				}
				result.Warnings = nil
				switch {
				case result.Verdict == reports.Pass:
					if len(result.Waived) > 0 {
						ginkgo.AddReportEntry("waived", c.Explain(result))
					}
				case result.CutShort():
					ginkgo.Skip(c.Explain(result))
				case result.Verdict == reports.Skip:
					ginkgo.Skip(result.Reason)
				default:
					ginkgo.Fail(c.Explain(result))
				}
			})
		}
	})
}
