package browser

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The overview", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })
	in := func(names ...string) string { return filepath.Join(append([]string{dir}, names...)...) }

	It("shows where the cells of a merged report disagree, and leads to a run and back", func() {
		seatrial(1, "run", "scale-up", "reverse-scale-down", "--bug", "keep-decommissioned-member", "--out", in("a"))
		seatrial(0, "run", "scale-up", "reverse-scale-down", "rollback", "--kubernetes", "1.34", "--out", in("b"))
		seatrial(1, "merge", in("a"), in("b"), "--out", in("both"))
		tab.open(in("both", "index.html"))
		Expect(tab.text(".disagree")).To(MatchRegexp(`^reverse-scale-down cells disagree\s+fail converges\s+pass$`))
		Expect(tab.text("tr")).To(And(
			MatchRegexp(`rollback\s+not run\s+pass`),
			MatchRegexp(`decommission\s+fail 0 of 1 passed\s+pass 1 of 1 passed`),
			MatchRegexp(`converges\s+violated in 1 of 2\s+held in 3 runs`),
		))
		for _, theme := range []string{"dark", "light"} {
			tab.setScreen(1280, 960, theme)
			Expect(evaluate[float64](tab, leastContrast)).To(BeNumerically(">=", 4.5), theme)
			tab.photograph("overview-" + theme)
		}

		pages, err := filepath.Glob(in("both", "cells", "*1.37*", "runs", "reverse-scale-down-1", "index.html"))
		Expect(pages, err).To(HaveLen(1))
		tab.tabTo(".disagree a")
		tab.press("Enter")
		tab.awaitPage(pages[0])
		Expect(tab.text("#replay")).To(Equal("seatrial replay " + filepath.Dir(pages[0])))
		tab.tabTo("#overview")
		tab.press("Enter")
		tab.awaitPage(in("both", "index.html"))
	})

	It("shows what a search covered, and leads to its findings", func() {
		seatrial(1, "explore", "scale-down", "--bug", "keep-leftover-pilots", "--runs", "5", "--out", dir)
		tab.open(in("index.html"))
		Expect(tab.text("main")).To(And(MatchRegexp(`Finding 1: .*no-leftovers`), ContainSubstring("Left untried")))
		tab.photograph("search")
		tab.open(evaluate[string](tab, `decodeURIComponent(document.querySelector(".card a").pathname)`))
		Expect(tab.text(".card h2")).To(ContainSubstring("no-leftovers"))
	})
})
