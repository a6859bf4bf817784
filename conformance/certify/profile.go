// Package certify scores a saved report, and checks one again. It reads only files, so anyone who has them gets the
// same result. To certify, run the Jobs of a Plan, save their report, and call Issue.
// docs/guides/certify.md has the rules.
package certify

import (
	"slices"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// The profiles.
const (
	// Core is what every operator owes.
	Core = "core"
	// Standard adds the scenarios of the claimed features.
	Standard = "standard"
	// Extended adds the scenarios that need no feature and yet are not in the core.
	Extended = "extended"
)

var core = []string{
	"scale-up", "scale-up-twice", "crashloop-after-scale-up", "member-down", "pod-killed",
	"api-outage", "api-errors", "operator-crash", "at-rest", "delete", "recreate", "stuck-beside-healthy",
}

// Plan is the scenarios that a certificate rests on.
type Plan struct {
	Profile   string
	Scenarios []*scenarios.Scenario

	promises *contract.Contract
	// leftOut gives the reason for each of the catalog's other scenarios.
	leftOut map[string]string
}

// NewPlan chooses from the catalog.
func NewPlan(profile string, promises *contract.Contract) (*Plan, error) {
	if profiles := []string{Core, Standard, Extended}; !slices.Contains(profiles, profile) {
		return nil, suggest.Unknown("profile", profile, profiles)
	}
	catalog, err := scenarios.Catalog()
	if err != nil {
		return nil, err
	}
	p := &Plan{Profile: profile, promises: promises, leftOut: map[string]string{}}
	for _, s := range catalog {
		if reason := p.whyNot(s); reason != "" {
			p.leftOut[s.Name] = reason
		} else {
			p.Scenarios = append(p.Scenarios, promises.Fit(s))
		}
	}
	return p, nil
}

// Jobs returns the runs that the certificate needs, with their files in a report's folder.
func (p *Plan) Jobs(out string) (jobs []conformance.Job) {
	for _, s := range p.Scenarios {
		// In real time a seed repeats nothing, so there is none to choose.
		jobs = append(jobs, conformance.Job{Scenario: s, Seed: 1, Out: out})
	}
	return jobs
}

func (p *Plan) whyNot(s *scenarios.Scenario) string {
	switch missing := p.promises.Lacks(s); {
	case len(missing) > 0:
		return "the target does not claim " + scenarios.Join(missing)
	case !p.promises.CanHaveNeighbour() && hasStepFor("no-starvation", s):
		return "a second resource would share the first one's sizes"
	case slices.Contains(core, s.Name), p.Profile == Extended, p.Profile == Standard && len(s.Features()) > 0:
		return ""
	}
	return "it is not in the " + p.Profile + " profile"
}

// digest changes with any of the scenarios.
func (p *Plan) digest() string {
	var all []byte
	for _, s := range p.Scenarios {
		all = append(all, s.YAML()...)
	}
	return checksums.Of(all)
}

// refusesShrink is the section of the scenarios that test a declared refusal, in place of scale-in.
const refusesShrink = "refuses-shrink"

// sections names those of a certificate, in order.
func (p *Plan) sections() []string {
	names := []string{Core}
	if p.Profile == Core {
		return names
	}
	if p.Profile == Extended {
		names = append(names, Extended)
	}
	for _, feature := range scenarios.Features() {
		// Only a search, or a scenario of the target's own, changes the configuration.
		if p.promises.Has(feature) && feature != scenarios.ConfigRestarts {
			names = append(names, string(feature))
		}
	}
	if p.promises.RefusesShrink != nil {
		names = append(names, refusesShrink)
	}
	return names
}

// sectionsOf names the sections of a certificate that a scenario counts towards.
func (p *Plan) sectionsOf(s *scenarios.Scenario) []string {
	if slices.Contains(core, s.Name) {
		return []string{Core}
	}
	var names []string
	for _, feature := range s.Features() {
		if p.promises.Has(feature) {
			names = append(names, string(feature))
		} else {
			names = append(names, refusesShrink)
		}
	}
	if names == nil {
		return []string{Extended}
	}
	return names
}

// Suite describes this program, and the scenarios of the plan.
func (p *Plan) Suite() reports.Build {
	return reports.Build{Name: "seatrial", Version: release.Version(), Digest: p.digest()}
}
