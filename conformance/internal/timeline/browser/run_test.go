package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const chosenRow = `.row[aria-selected="true"]`

// failingPage runs one scenario of the catalog with a seeded bug, in a folder whose name a shell must be told with
// care.
func failingPage(scenario, bug string) string {
	GinkgoHelper()
	out := filepath.Join(GinkgoT().TempDir(), "it's $here")
	seatrial(1, "run", scenario, "--bug", bug, "--out", out)
	return filepath.Join(out, "runs", scenario+"-1", "index.html")
}

// ownPage runs a scenario with that text after its name.
func ownPage(status int, text string, flags ...string) string {
	GinkgoHelper()
	out := GinkgoT().TempDir()
	file := filepath.Join(out, "own.yaml")
	Expect(os.WriteFile(file, []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: own\n"+text), 0o600)).
		To(Succeed())
	seatrial(status, append([]string{"run", file, "--out", out}, flags...)...)
	return filepath.Join(out, "runs", "own-1", "index.html")
}

var _ = Describe("A failing run's page", func() {
	DescribeTable("is enough to name the fault and to see it again",
		func(scenario, bug, blame, chosen, detail string) {
			page := failingPage(scenario, bug)
			// Alone, as if it had been sent to someone.
			alone := filepath.Join(GinkgoT().TempDir(), "index.html")
			Expect(os.Link(page, alone)).To(Succeed())
			tab.open(alone)
			Expect(tab.text(".blame")).To(MatchRegexp(blame))
			Expect(tab.text(chosenRow)).To(ContainSubstring(chosen))
			Expect(tab.text("#detail")).To(MatchRegexp(detail))

			tab.open(page)
			tab.photograph(bug)
			AddReportEntry(bug, ReportEntryVisibilityFailureOrVerbose, tab.text(".message, .blame, #again"))
			pasted := exec.Command("sh", "-c", `seatrial() { "$0" "$@"; }; `+tab.text("#replay"), *command)
			output, _ := pasted.CombinedOutput()
			Expect(pasted.ProcessState.ExitCode()).To(Equal(1), "%s", output)
			Expect(string(output)).To(ContainSubstring("FAIL  " + scenario))
		},
		Entry("when a member is scaled away too soon", "shrink-during-rollout", "skip-decommission-during-rollout",
			`^The write at fault: operator \w+ StatefulSet db: replicas 4 -> 3`, "replicas 4 -> 3",
			`-\s+replicas: 4\n\+\s+replicas: 3`),
		Entry("when a wanted object is deleted", "rollout-with-member-down", "prune-pilots-by-current-replicas",
			`^The write at fault: operator delete Pilot db-\d`, "delete Pilot db-", "The object is gone"),
		Entry("when the cluster never converges", "reverse-scale-down", "keep-decommissioned-member",
			`^The fault is that something never happened. The operator's last write to db-2: \w+ Pilot db-2: decommission = true`, "gave up", "converges was violated"),
	)

	It("has the changed line of a deep diff in view, in a small window", func() {
		tab.setScreen(1024, 600, "light")
		tab.open(ownPage(0, "steps: [create: 3, settle, upgrade: next]\n"))
		tab.press("/", "s", "t", "a", "t", "e", "f", "u", "l", "s", "e", "t", " ", "o", "p", "e", "r", "Enter", "End")
		Expect(tab.text("#detail")).To(MatchRegexp(`template\.?[\s\S]*containers\[0\]\n-\s+image: .*\n\+\s+image: `))
		tab.photograph("deep-diff")
		Expect(evaluate[bool](tab, `((pane) => {
			const [outer, inner] = [pane, pane.querySelector(".added")].map((e) => e.getBoundingClientRect());
			return inner.top >= outer.top && inner.bottom <= outer.bottom && pane.scrollWidth <= pane.clientWidth;
		})(document.querySelector(%s))`, "#detail")).To(BeTrue())
	})

	Context("of a failure to converge", Ordered, func() {
		var page string
		BeforeAll(func() { page = failingPage("reverse-scale-down", "keep-decommissioned-member") })
		BeforeEach(func() { tab.open(page) })

		It("is read with the keyboard alone", func() {
			tab.press("ArrowUp")
			Expect(tab.text(chosenRow)).To(ContainSubstring("db-2 is not ready"))
			tab.press("Home")
			Expect(tab.text(chosenRow)).To(HavePrefix("0.0"))
			tab.press("v")
			Expect(tab.text(chosenRow)).To(ContainSubstring("gave up"))

			tab.tabTo(".blame a")
			tab.press("Enter")
			Expect(tab.text("#detail .added")).To(MatchRegexp(`\+\s+decommission: true`))

			tab.press("/", "l", "e", "f", "t", "Enter", "ArrowDown")
			Expect(tab.text(".row")).To(HaveSuffix("db-2 left"))
			Expect(tab.text("#detail")).To(ContainSubstring(`act: "left"`))
		})

		It("splits the log at the chosen time", func() {
			// The reference's lines begin with their time.
			times := func(selector string) []float64 {
				return evaluate[[]float64](tab,
					`[...document.querySelectorAll(%s)].map((e) => parseFloat(e.textContent))`, selector)
			}
			Expect(tab.text("#log .later")).To(ContainSubstring("Stopping"), "it was stopped after the last event")
			Expect(tab.text("#log .line:not(.later)")).NotTo(ContainSubstring("Stopping"))
			tab.press("/", "s", "c", "a", "l", "e", "Enter", "Home")
			now := times("#log .now")[0]
			Expect(times("#log .line:not(.later)")).To(HaveEach(BeNumerically("<=", now)))
			Expect(times("#log .later")).To(HaveEach(BeNumerically(">=", now)))
		})

		It("chooses by a click in a lane, also when zoomed", func() {
			const left, operatorLane, firstMemberLane = 110, 73, 95
			tab.click("#chart", left, firstMemberLane)
			Expect(tab.text(chosenRow)).To(ContainSubstring("db-0 is pending"))
			tab.click("#chart", left, operatorLane)
			Expect(tab.text(chosenRow)).To(MatchRegexp(`^0\.0.*\noperator`))
			tab.press("v", "+", "+")
			tab.click("#chart", left, operatorLane)
			Expect(tab.text(chosenRow)).To(MatchRegexp(`^[1-9]\d\..*\noperator`))
		})

		It("draws in the colours of the theme, all of which can be read", func() {
			for theme, ready := range map[string]string{"light": "217,242,223", "dark": "23,56,35"} {
				tab.setScreen(1280, 960, theme)
				Eventually(func() int { return evaluate[int](tab, pixelsOf, ready) }, patience).
					Should(BeNumerically(">", 10_000), theme)
				Expect(evaluate[float64](tab, leastContrast)).To(BeNumerically(">=", 4.5), theme)
				tab.photograph("converges-" + theme)
			}
		})

		It("fits a narrow screen", func() {
			tab.setScreen(420, 1400, "light")
			tab.open(page)
			Expect(evaluate[int](tab, `document.documentElement.scrollWidth`)).To(BeNumerically("<=", 420))
			tab.photograph("narrow")
		})

		It("may neither run another script nor load another file", func() {
			Expect(evaluate[[]string](tab, `new Promise((resolve) => {
				const refused = [];
				addEventListener("securitypolicyviolation", (e) => refused.push(e.effectiveDirective) === 2 && resolve(refused));
				document.body.append(Object.assign(document.createElement("script"), {textContent: "document.title = 'ran'"}));
				new Image().src = "operator.log";
			})`)).To(ConsistOf("script-src-elem", "img-src"))
			tab.open(page)
			tab.complaints = nil
		})
	})

	It("keeps the text of a scenario and of an operator as text", func() {
		const hostile = `</script><b id=stray>&lt;\u202e\u001b[2J`
		const shown = "</script><b id=stray>&lt;\uFFFD\uFFFD[2J"
		tab.open(ownPage(1, fmt.Sprintf(`about: "%[1]s"
steps:
  - create: 1
  - patch: {metadata: {annotations: {note: "%[1]s"}}}
  - expect: '"</script><b id=stray>" == ""'
`, hostile)))
		Expect(tab.text("header")).To(ContainSubstring(shown))
		Expect(tab.text(".message")).To(ContainSubstring("</script><b id=stray>"))
		tab.press("/", "n", "o", "t", "e", "Enter", "End")
		Expect(tab.text("#detail .added")).To(ContainSubstring("</script><b id=stray>&lt;\uFFFD"))
		Expect(tab.count("#stray")).To(BeZero())

		dir := GinkgoT().TempDir()
		config, err := filepath.Abs("../../../../reference/config")
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, "target.yaml"), fmt.Appendf(nil, `apiVersion: seatrial.dev/v1
kind: Target
name: loud
operator: {command: [echo, "%s"]}
install: [%q]
resource: %q
replicas: spec.replicas
ready: resource.status.phase == "Ready"
`, hostile, config+"/crd", config+"/database.yaml"), 0o600)).To(Succeed())
		page := ownPage(2, "steps: [create: 1]", "--target", filepath.Join(dir, "target.yaml"))
		tab.open(page)
		Expect(tab.text(".card")).To(ContainSubstring(shown))
		Expect(tab.text("#log")).To(ContainSubstring(shown))
		Expect(tab.count("#stray")).To(BeZero())
		tab.photograph("error")
		tab.open(filepath.Join(page, "../../../index.html"))
		Expect(tab.text(".card")).To(ContainSubstring(shown))
		Expect(tab.count("#stray")).To(BeZero())
	})
})

const pixelsOf = `(() => {
	const canvas = document.getElementById("chart"), [red, green, blue] = %s.split(",").map(Number);
	const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
	copy.drawImage(canvas, 0, 0);
	const {data} = copy.getImageData(0, 0, canvas.width, canvas.height);
	return data.filter((value, i) => i %% 4 === 0 && value === red && data[i + 1] === green && data[i + 2] === blue).length;
})()`

// leastContrast is the lowest ratio, as WCAG defines it, of any text to what is behind it.
const leastContrast = `(() => {
	const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4), 0.05);
	const behind = (e) => ((colour) => colour === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour)(getComputedStyle(e).backgroundColor);
	return Math.min(...[...document.body.querySelectorAll(":not(script)")].filter((e) => e.textContent.trim()).map((e) => {
		const pair = [luminance(getComputedStyle(e).color), luminance(behind(e))];
		return Math.max(...pair) / Math.min(...pair);
	}));
})()`
