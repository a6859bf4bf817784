package browser

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/timeline"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// longPage is of a trace that is written, since playing so long a run would take half a minute.
func longPage() string {
	GinkgoHelper()
	s := tracetest.New()
	s.Running(3)
	var log []timeline.Output
	for n := range 12_500 {
		s.Wait(time.Second)
		s.Ready(n/2%3, n%2 == 1)
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.round": n, "status.healthy": false})
		s.Watch("pods")
		log = append(log, timeline.Output{Seconds: float64(n), Text: fmt.Sprintln("round", n)})
		if n == 9000 {
			s.Operator.Resize(2)
			s.Blame()
			s.Operator.Resize(3)
		}
	}
	t, write := s.Trace()
	var lines bytes.Buffer
	Expect(trace.Write(&lines, t)).To(Succeed())
	const invariant = "no-unrequested-destruction"
	page, err := timeline.Page(timeline.Run{
		Result: reports.Run{Scenario: "long", Verdict: reports.Fail, Violations: []reports.Violation{{Invariant: invariant}}},
		Trace:  t, Lines: lines.Bytes(), Log: log,
		Violations: []invariants.Violation{{Invariant: invariant, Write: write, Found: write}},
	})
	Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(GinkgoT().TempDir(), "index.html")
	Expect(os.WriteFile(path, page, 0o600)).To(Succeed())
	return path
}

var _ = Describe("The page of 50,000 events", func() {
	It("stays small, opens at the violation, and reaches each", func() {
		page := longPage()
		tab.open(page)
		AddReportEntry("milliseconds to open", evaluate[int](tab, `Math.round(performance.now())`))
		Expect(tab.text(chosenRow)).To(ContainSubstring("replicas 3 -> 2"))
		tab.photograph("long")

		tab.tabTo("#routine")
		tab.press(" ", "0")
		var shown, all int
		Expect(fmt.Sscanf(tab.text("#shown"), "%d of %d", &shown, &all)).To(Equal(2))
		Expect(shown).To(And(Equal(all), BeNumerically(">=", 50_000)))
		tab.tabTo("#events")
		tab.press("Home", "PageDown")
		Expect(tab.text("#moment")).To(ContainSubstring("line 17 of"))
		tab.press("End")
		Expect(tab.text("#moment")).To(ContainSubstring("line %d of", all+1))
		Expect(tab.count(chosenRow)).To(Equal(1))
		Expect(tab.count("*")).To(BeNumerically("<", 2000))
		tab.photograph("long-whole")

		info, err := os.Stat(page)
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Size()).To(BeNumerically("<", 10<<20))
		AddReportEntry("size", fmt.Sprintf("%d events in %d bytes", all, info.Size()))
		AddReportEntry("milliseconds for a key", evaluate[int](tab, `(() => {
			const start = performance.now();
			for (let n = 0; n < 20; n++) dispatchEvent(new KeyboardEvent("keydown", {key: "k"}));
			return Math.round((performance.now() - start) / 20);
		})()`))
	})
})
