package main

import (
	"archive/zip"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/certify"
	"github.com/seatrial/seatrial/reports"
)

// The archive is never made again. It has what f5a9a5c wrote for these commands, less the runs' pages and logs:
//
//	seatrial run scale-up reverse-scale-down api-restart --bug keep-decommissioned-member --out run
//	seatrial explore reverse-scale-down --bug keep-decommissioned-member --first --runs 10 --out explore
//	seatrial certify --profile core --out certify
const storedArchive = "testdata/f5a9a5c.zip"

var _ = Describe("The stored folders of an earlier release", func() {
	var here folder
	BeforeEach(func() {
		here = newFolder()
		archive, err := zip.OpenReader(storedArchive)
		Expect(err).NotTo(HaveOccurred())
		defer archive.Close()
		Expect(os.CopyFS(string(here), archive)).To(Succeed())
	})
	in := func(name string) folder { return folder(here.path(name)) }

	DescribeTable("verify, replay and merge", func(name, run string, status int) {
		verified := And(HaveField("Status", 0), HaveField("Out", ContainSubstring("made by seatrial f5a9a5c or earlier\n")))
		Expect(here.seatrial("verify", name)).To(verified)

		replayed := here.seatrial("replay", name+"/runs/"+run, "--cluster", "sim")
		Expect(replayed.Status).To(Equal(status))
		if status == 1 {
			Expect(replayed.Out).To(And(ContainSubstring("on sim 1.37.2"), ContainSubstring("converges came back")))
		}

		Expect(here.seatrial("merge", name).Status).To(Equal(status))
		Expect(here.report().Runs).To(HaveEach(HaveField("Rules", 1)))
		Expect(here.seatrial("verify", "reports/out")).To(verified)
	},
		Entry("of run", "run", "reverse-scale-down-1", 1),
		Entry("of explore", "explore", "converges-fff95b-1", 1),
		Entry("of certify", "certify", "scale-up-1", 0),
	)

	It("merge with those of this release", func() {
		Expect(here.seatrial("run", "delete", "--out", "new").Status).To(Equal(0))
		Expect(here.seatrial("merge", "run", "new").Status).To(Equal(1))
		Expect(here.report().Runs).To(ContainElements(HaveField("Rules", 1), HaveField("Rules", reports.Rules)))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))
	})

	It("keep their score, and are told of a corrected one", func() {
		Expect(here.seatrial("verify", "certify")).To(And(HaveField("Status", 0), HaveField("Out", And(
			ContainSubstring("partial: reference"),
			ContainSubstring("the certificate's score is partial, and this release would give these runs success"),
		))))
	})

	It("are verified, with the difference, where today's judgement is another", func() {
		// This stands for a release that blamed another invariant for the same trace.
		in("run").replace("report.json", `"invariant": "converges"`, `"invariant": "goes-quiet"`)
		in("run").rehash()
		Expect(certify.Verify(here.path("run"))).To(And(
			HaveField("Problems", BeEmpty()),
			HaveField("Differences", ConsistOf(ContainSubstring("[converges] violated, and the report says [goes-quiet]"))),
		))
	})

	It("are not judged by an invariant that they do not list", func() {
		text := strings.ReplaceAll(in("run").text("report.json"), `"converges"`, `"retired"`)
		in("run").write("report.json", text)
		in("run").rehash()
		Expect(certify.Verify(here.path("run"))).To(HaveField("Differences", ConsistOf(Not(ContainSubstring("converges")))))
	})

	DescribeTable("show an edit, though the hashes were made again:", func(name, file, old, with, want string) {
		in(name).replace(file, old, with)
		Expect(in(name).problems()).To(aProblem(file + ": the file was changed"))
		in(name).rehash()
		Expect(in(name).problems()).To(aProblem(want))
	},
		Entry("a pass for a failure", "run", "report.json", `"fail"`, `"pass"`, "the run did not settle"),
		Entry("a skip for a failure", "run", "report.json", `"fail"`, `"skip"`, "does not agree with report.json"),
		Entry("a step", "run", "runs/scale-up-1/scenario.yaml", "  - settle\n", "", "its steps are not those"),
		Entry("the score", "certify", "certificate.json", `"partial"`, `"success"`, "which no release gives"),
		Entry("a timeout", "certify", "certificate.json", `"5s"`, `"4s"`, `"timeouts" is not what`),
		Entry("a scenario", "certify", "runs/delete-1/scenario.yaml", `about: "`, `about: "Not: `, "the digest of its"),
		Entry("a trace", "certify", "runs/delete-1/trace.jsonl", `"verb":"get"`, `"verb":"list"`, `"runs" is not what`),
	)
})
