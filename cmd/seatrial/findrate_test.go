package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/reference/bugs"
	"github.com/seatrial/seatrial/reports"
)

const (
	leastFound = 28
	maxSeconds = 60
	maxSteps   = 8
)

var (
	findSeeds = flag.String("find-seeds", "",
		"measure how soon explore finds each seeded bug, with these seeds, such as 1,2,3")
	findRuns = flag.Int("find-runs", 0,
		"give each of those searches this many runs and no time limit, for a busy machine")
)

// hunt searches generated scenarios until a bug violates its invariant. It returns nil if it never did.
func hunt(bug bugs.Bug, seed string, limit ...string) *reports.Example {
	GinkgoHelper()
	here := newFolder()
	here.seatrial(append([]string{"explore", "--no-catalog", "--bug", bug.Name, "--seed", seed, "--first=" + bug.CaughtBy},
		limit...)...)
	report := here.report()
	Expect(report.Count(reports.Error)).To(BeZero())
	var found *reports.Example
	for _, finding := range report.Exploration.Findings {
		for _, example := range finding.Examples {
			replayed := here.seatrial("replay", filepath.Join("reports/out", example.Dir)).Out
			Expect(replayed).To(And(ContainSubstring("The trace is the same"), Not(ContainSubstring("did not come back"))),
				bug.Name)
			if found == nil && strings.Contains(replayed, "The violation of "+bug.CaughtBy+" came back.") {
				found = &example
			}
		}
	}
	return found
}

var _ = Describe("The search, with generated scenarios alone", Label("explore"), func() {
	DescribeTable("finds", func(name string) {
		bug := bugs.All()[slices.IndexFunc(bugs.All(), func(b bugs.Bug) bool { return b.Name == name })]
		Expect(hunt(bug, "1", "--runs", "2000")).To(HaveField("Steps", BeNumerically("<=", maxSteps)))
	}, Entry(nil, "keep-decommissioned-member"), Entry(nil, "never-recreate-pilots"))

	It("finds most seeded bugs within a minute each", Label("find-rate"), func() {
		if *findSeeds == "" {
			Skip("it takes minutes of a quiet machine; run make find-rate")
		}
		seeds, limit := strings.Split(*findSeeds, ","), []string{"--budget", fmt.Sprint(maxSeconds, "s")}
		if *findRuns > 0 {
			limit = []string{"--runs", strconv.Itoa(*findRuns)}
		}
		found := make([]int, len(seeds))
		fmt.Printf("\n| Bug | Seed %s |\n|---|%s\n", strings.Join(seeds, " | Seed "), strings.Repeat("---|", len(seeds)))
		for _, bug := range bugs.All() {
			fmt.Printf("| `%s` |", bug.Name)
			for i, seed := range seeds {
				example := hunt(bug, seed, limit...)
				if example == nil {
					fmt.Print(" missed |")
					continue
				}
				fmt.Printf(" run %d, %.1f s, %d steps |", example.FoundAfter, example.Seconds, example.Steps)
				if example.Steps <= maxSteps && (*findRuns > 0 || example.Seconds <= maxSeconds) {
					found[i]++
				}
			}
			fmt.Println()
		}
		fmt.Printf("Found in time, and shrunk to %d steps or fewer: %v of %d\n", maxSteps, found, len(bugs.All()))
		Expect(found).To(HaveEach(BeNumerically(">=", leastFound)))
	})
})
