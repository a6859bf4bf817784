package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/reference/bugs"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	matrixPage = "../../docs/reference/bug-matrix.md"
	tableHead  = "| Bug | Wrong decision | Scenarios | Invariant | Source |\n|---|---|---|---|---|\n"
	// listed is how many of the scenarios that catch a bug its row names.
	listed = 3
)

var (
	update = flag.Bool("update", false,
		"run every bug against the whole catalog, and rewrite the table of the bug matrix")
	cluster = flag.String("cluster", "sim", "where the rows of the bug matrix are checked")
)

var _ = Describe("The bug matrix", Label("bug-matrix"), Ordered, ContinueOnFailure, func() {
	var (
		prose, table, found string
		command             []string
	)
	BeforeAll(func() {
		page, err := os.ReadFile(matrixPage)
		Expect(err).NotTo(HaveOccurred())
		prose, table, _ = strings.Cut(string(page), tableHead)
		command = []string{"run", "--cluster", *cluster}
		if *cluster == "kind" {
			command = append(command, "--kind-name", fmt.Sprint("seatrial-matrix-", os.Getpid()), "--keep")
		}
	})
	AfterAll(func() {
		if *cluster == "kind" {
			// All specs share one cluster, which a last run deletes.
			Expect(newFolder().seatrial(append(command, "--keep=false", "at-rest")...).Status).To(Equal(0))
		}
	})

	It("has a control: with no bug, the whole catalog passes", func() {
		here := newFolder()
		Expect(here.seatrial(slices.Concat(command, here.referenceWith(""))...).Status).To(Equal(0))
		Expect(here.report().Runs).
			To(HaveEach(Or(HaveField("Verdict", reports.Pass), HaveField("Reason", HavePrefix("kind cannot")),
				HaveField("Reason", HavePrefix("the target does not claim")))))
	})

	for _, bug := range bugs.All() {
		It("catches "+bug.Name+" by "+bug.CaughtBy, func() {
			if bug.NeedsVirtualTime && *cluster != "sim" {
				Skip("it shows only in virtual time")
			}
			if bug.BySearch {
				searchFor(bug, command)
				found += row(bug, []string{"explore"})
				return
			}
			var names []string
			if !*update {
				names = scenariosInRow(table, bug.Name)
				Expect(names).NotTo(BeEmpty(), "the table has no row for this bug; run make bug-matrix")
			}
			if *cluster == "kind" {
				names = names[:1]
			}
			here := newFolder()
			Expect(here.seatrial(slices.Concat(command, here.referenceWith(bug.Name), names)...).Status).To(Equal(1))
			catching := surest(slices.DeleteFunc(here.report().Runs, func(run reports.Run) bool {
				return !slices.ContainsFunc(run.Violations, func(v reports.Violation) bool { return v.Invariant == bug.CaughtBy })
			}))
			Expect(catching).NotTo(BeEmpty(), "the bug escaped")
			if *cluster == "sim" {
				Expect(here.seatrial("replay", "reports/out/runs/"+catching[0]+"-1").Out).To(And(
					ContainSubstring("The violation of "+bug.CaughtBy+" came back."), ContainSubstring("The trace is the same")))
			}
			found += row(bug, catching)
		})
	}

	It("is what docs/reference/bug-matrix.md shows", func() {
		switch {
		case *cluster != "sim":
			Skip("the table is the simulator's")
		case *update:
			Expect(strings.Count(found, "\n")).To(Equal(len(bugs.All())), "a table with a bug missing is not written")
			Expect(os.WriteFile(matrixPage, []byte(prose+tableHead+found), 0o644)).To(Succeed())
		default:
			Expect(table).To(Equal(found), "the table is stale; run make bug-matrix. The rows are now:\n%s", found)
		}
	})
})

// referenceWith returns the arguments that select the reference with a bug, or with none. In real time its target
// promises a pace, since the default waits a quarter of an hour for each bug that gets a cluster stuck.
func (f folder) referenceWith(bug string) []string {
	GinkgoHelper()
	if *cluster == "sim" {
		return []string{"--bug=" + bug}
	}
	f.writeTarget(absolute(os.Args[0]), "reference-operator", "--bug="+bug)
	f.write("target.yaml", f.text("target.yaml")+"timeouts: {settle: 30s}\n")
	return []string{"--target", "target.yaml"}
}

// searchFor finds a bug in the simulator, and plays the finding with a command.
func searchFor(bug bugs.Bug, command []string) {
	GinkgoHelper()
	const mostSteps = 6
	here := newFolder()
	Expect(here.seatrial("explore", "--no-catalog", "--bug", bug.Name, "--first="+bug.CaughtBy, "--runs", "200").Status).
		To(Equal(1), "the bug escaped")
	example := here.finding().Examples[0]
	Expect(example.Steps).To(BeNumerically("<=", mostSteps))
	file := "reports/out/" + example.Dir + "/scenario.yaml"
	Expect(here.seatrial(slices.Concat(command, here.referenceWith(bug.Name), []string{"--out", "again", file})...)).
		To(And(HaveField("Status", 1), HaveField("Out", ContainSubstring(bug.CaughtBy))))
}

// surest names the runs whose scenarios hold or crash-loop a member, and so need to win no race in real time; then the
// shortest.
func surest(runs []reports.Run) []string {
	catalog, err := scenarios.Catalog()
	Expect(err).NotTo(HaveOccurred())
	races := func(s *scenarios.Scenario) int {
		if slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return step.Hold != nil || step.CrashLoop != nil }) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(catalog, func(a, b *scenarios.Scenario) int {
		return cmp.Or(races(a)-races(b), len(a.Steps)-len(b.Steps))
	})
	var names []string
	for _, s := range catalog {
		if len(names) < listed && slices.ContainsFunc(runs, func(run reports.Run) bool { return run.Scenario == s.Name }) {
			names = append(names, s.Name)
		}
	}
	return names
}

var gitHubLink = regexp.MustCompile(`^https://github.com/[^/]+/([^/]+)/\w+/(\d+)$`)

func row(bug bugs.Bug, catching []string) string {
	return fmt.Sprintf("| `%s` | %s | `%s` | `%s` | [%s](%s) |\n",
		bug.Name, bug.Mistake, strings.Join(catching, "`, `"), bug.CaughtBy,
		gitHubLink.ReplaceAllString(bug.Source, "$1 $2"), bug.Source)
}

func scenariosInRow(table, bug string) []string {
	for line := range strings.Lines(table) {
		if cells := strings.Split(strings.ReplaceAll(line, "`", ""), " | "); len(cells) > 2 && cells[0] == "| "+bug {
			return strings.Split(cells[2], ", ")
		}
	}
	return nil
}
