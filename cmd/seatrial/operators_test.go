package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	operatorsPage = checkout + "/docs/reference/operators.md"
	// raceSeeds is how many orders of events a bug gets in which to show. Which ones do differs from build to build.
	raceSeeds = "20"
)

var (
	operators = flag.Bool("operators", false, "run the real operators whose variables are set")

	// findingRow captures a finding's target, scenarios and invariants.
	findingRow = regexp.MustCompile("(?m)^\\| `([\\w-]+)` \\| ([^|]+) \\| (`[^|]+`) \\| [^|]+ \\| [^|]+ \\|$")
	// pairRow captures a known bug's target, its bad commit, its fix, a scenario, an invariant, and the seeds
	// that fail on the fix.
	pairRow = regexp.MustCompile(
		"(?m)^\\| `([\\w-]+)` \\| ([0-9a-f]{7,}) \\| ([0-9a-f]{7,}) \\| ([^|]+) \\| `([\\w-]+)` \\| \\d+, (\\d+) \\| [^|]+ \\|$")
	// quotedOrLinked captures a name in backticks, or else the target of a link.
	quotedOrLinked = regexp.MustCompile("`([\\w-]+)`|\\]\\(([^)]+)\\)")
	// binaryVariable is the one that names a target's binary.
	binaryVariable = regexp.MustCompile(`\$\{(\w+_OPERATOR)\}`)
	operatorImage  = regexp.MustCompile(`(?m)^ +image: \$\{\w+_OPERATOR\}`)
)

// knownFinding is a row of the page. Each of its scenarios is a name from the catalog, or the path of a file.
type knownFinding struct{ scenarios, invariants []string }

func knownFindings(target string) (findings []knownFinding) {
	GinkgoHelper()
	for _, row := range findingRow.FindAllStringSubmatch(textOf(operatorsPage), -1) {
		if row[1] == target {
			findings = append(findings, knownFinding{scenarios: namesIn(row[2]), invariants: namesIn(row[3])})
		}
	}
	return findings
}

// knownPair is a row of the page: a bug that the operator's own maintainers have fixed.
type knownPair struct {
	target, bad, fix, scenario, invariant string
	// hasRace says that another bug, in the fix too, breaks the invariant with a few seeds.
	hasRace bool
}

func knownPairs() (pairs []knownPair) {
	GinkgoHelper()
	for _, row := range pairRow.FindAllStringSubmatch(textOf(operatorsPage), -1) {
		pairs = append(pairs, knownPair{
			target: absolute(checkout + "/conformance/targets/" + row[1] + ".yaml"),
			bad:    row[2], fix: row[3], scenario: namesIn(row[4])[0], invariant: row[5], hasRace: row[6] != "0",
		})
	}
	return pairs
}

func namesIn(cell string) (names []string) {
	GinkgoHelper()
	for _, match := range quotedOrLinked.FindAllStringSubmatch(cell, -1) {
		name := match[1]
		if name == "" {
			name = absolute(filepath.Join(filepath.Dir(operatorsPage), match[2]))
		}
		names = append(names, name)
	}
	return names
}

func absolute(path string) string {
	GinkgoHelper()
	path, err := filepath.Abs(path)
	Expect(err).NotTo(HaveOccurred())
	return path
}

func nameOf(file string) string { return strings.TrimSuffix(filepath.Base(file), ".yaml") }

var _ = Describe("The page of real operators", Label("operators"), func() {
	targets, _ := filepath.Glob(checkout + "/conformance/targets/*.yaml") // the pattern is sound

	It("names only targets, scenarios and invariants that exist, and every scenario file", func() {
		var files []string
		rows := findingRow.FindAllString(textOf(operatorsPage), -1)
		checked := 0
		for _, target := range targets {
			for _, finding := range knownFindings(nameOf(target)) {
				checked++
				Expect(scenarios.Choose(finding.scenarios, scenarios.Load)).NotTo(BeEmpty())
				for _, invariant := range finding.invariants {
					Expect(conformance.Invariants()).To(ContainElement(HaveField("Name", invariant)))
				}
				files = append(files, finding.scenarios...)
			}
		}
		Expect(rows).To(HaveLen(checked))
		Expect(knownPairs()).NotTo(BeEmpty())
		for _, pair := range knownPairs() {
			Expect(pair.target).To(BeARegularFile())
			Expect(scenarios.Choose([]string{pair.scenario}, scenarios.Load)).To(HaveLen(1))
			Expect(conformance.Invariants()).To(ContainElement(HaveField("Name", pair.invariant)))
			files = append(files, pair.scenario)
		}
		kept, _ := filepath.Glob(absolute(checkout + "/conformance/targets/scenarios/*.yaml"))
		Expect(files).To(ContainElements(kept))
	})

	byVariable := map[string][]string{}
	for _, target := range targets {
		variable := binaryVariable.FindStringSubmatch(textOf(target))[1]
		byVariable[variable] = append(byVariable[variable], absolute(target))
	}
	for _, variable := range slices.Sorted(maps.Keys(byVariable)) {
		It("has what "+variable+" breaks", func() {
			if !*operators || os.Getenv(variable) == "" {
				Skip("it needs make test-operators, and that variable")
			}
			var known []string
			for _, target := range byVariable[variable] {
				for _, finding := range knownFindings(nameOf(target)) {
					known = append(known, finding.invariants...)
				}
			}
			// Targets for different releases of one operator share its variables, and only some fit a checkout.
			fitting := slices.DeleteFunc(slices.Clone(byVariable[variable]), func(target string) bool {
				return newFolder().seatrial("lint", target).Status != 0
			})
			Expect(fitting).NotTo(BeEmpty(), "no target fits the checkout; seatrial lint says why")
			for _, target := range fitting {
				expectFindings(target, known)
			}
		})
	}

	for _, pair := range knownPairs() {
		It("tells "+pair.bad+" from its fix "+pair.fix, func() {
			variable := binaryVariable.FindStringSubmatch(textOf(pair.target))[1]
			if !*operators || os.Getenv(variable+"_"+pair.bad) == "" || os.Getenv(variable+"_"+pair.fix) == "" {
				Skip("it needs make test-operators, and a variable for each commit's binary")
			}
			bad, fix := pair.play(variable, pair.bad), pair.play(variable, pair.fix)
			onBad, onFix := pair.failures(bad), pair.failures(fix)
			AddReportEntry("seeds that fail", fmt.Sprintf("%s %d, %s %d", pair.bad, onBad, pair.fix, onFix))
			Expect(onBad).NotTo(BeZero(), "the bad commit no longer breaks %s", pair.invariant)
			if pair.hasRace {
				Expect(4 * onFix).To(BeNumerically("<=", onBad))
			} else {
				Expect(onFix).To(BeZero())
			}
			// The fix may still have the page's other findings.
			var others []string
			for _, finding := range knownFindings(nameOf(pair.target)) {
				others = append(others, finding.invariants...)
			}
			for _, run := range fix {
				Expect(run.Judged).To(ContainElement(pair.invariant), "%s", run)
				Expect(run.Violations).NotTo(ContainElement(HaveField("Invariant", Not(BeElementOf(others)))))
			}
		})
	}
})

// play runs the pair's scenario on one commit.
func (p knownPair) play(binary, commit string) []reports.Run {
	GinkgoHelper()
	var env []string
	for _, variable := range []string{binary, strings.TrimSuffix(binary, "OPERATOR") + "CHECKOUT"} {
		value := os.Getenv(variable + "_" + commit)
		Expect(value).NotTo(BeEmpty(), "%s_%s is not set", variable, commit)
		env = append(env, variable+"="+value)
	}
	here := newFolder()
	result := finish(here.start(env, append(runArgs(p.target), "--seeds", raceSeeds, p.scenario)...))
	Expect(result.Status).NotTo(Equal(2), result.Out+result.Err)
	return here.report().Runs
}

func (p knownPair) failures(runs []reports.Run) (n int) {
	for _, run := range runs {
		if run.Violates(p.invariant) {
			n++
		}
	}
	return n
}

func runArgs(target string) []string {
	args := []string{"run", "--target", target, "--kubernetes", "1.34"}
	if operatorImage.MatchString(textOf(target)) {
		args = append(args, "--cluster", "kind")
	}
	return args
}

func runOn(target string, args ...string) *reports.Report {
	GinkgoHelper()
	here := newFolder()
	result := here.seatrial(append(runArgs(target), args...)...)
	Expect(result.Status).NotTo(Equal(2), result.Out+result.Err)
	return here.report()
}

// runCatalog also reports the figures that the manual gives.
func runCatalog(target string) []reports.Run {
	GinkgoHelper()
	report := runOn(target)
	seconds := 0.0
	for _, run := range report.Runs {
		seconds += run.Seconds
	}
	AddReportEntry(nameOf(target), fmt.Sprintf("%s; summed over the runs, %.0f s", report.Summary(), seconds))
	Expect(10*report.Count(reports.Inconclusive)).To(BeNumerically("<=", len(report.Runs)-report.Count(reports.Skip)),
		"more than a tenth of the runs were inconclusive")
	Expect(report.Count(reports.Error)).To(BeZero())
	return report.Runs
}

// expectFindings runs the catalog and a target's own scenarios. Only the known invariants may be broken.
func expectFindings(target string, known []string) {
	GinkgoHelper()
	var runs []reports.Run
	onKind := operatorImage.MatchString(textOf(target))
	// With a real database, the whole catalog would take hours.
	if !onKind {
		runs = runCatalog(target)
	}
	for _, finding := range knownFindings(nameOf(target)) {
		for _, scenario := range finding.scenarios {
			ofScenario := func(run reports.Run) bool { return run.Scenario == nameOf(scenario) }
			shows := func(run reports.Run) bool {
				return ofScenario(run) && slices.ContainsFunc(finding.invariants, run.Violates)
			}
			if !slices.ContainsFunc(runs, ofScenario) {
				runs = append(runs, runOn(target, scenario).Runs...)
			}
			if !onKind && !slices.ContainsFunc(runs, shows) {
				runs = append(runs, runOn(target, "--seeds", raceSeeds, scenario).Runs...)
			}
			Expect(slices.ContainsFunc(runs, shows)).To(BeTrue(), "%s no longer breaks %s", nameOf(scenario), finding.invariants)
		}
	}
	for _, run := range runs {
		if run.Verdict == reports.Fail {
			Expect(slices.ContainsFunc(known, run.Violates)).To(BeTrue(), "the page lacks this:\n%s", run)
		}
	}
}
