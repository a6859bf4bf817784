package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/conformance/certify"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
)

func (f folder) text(name string) string {
	GinkgoHelper()
	data, err := os.ReadFile(f.path(name))
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (f folder) replace(name, old, with string) {
	GinkgoHelper()
	Expect(f.text(name)).To(ContainSubstring(old))
	f.write(name, strings.Replace(f.text(name), old, with, 1))
}

// rehash makes the checksums fit the files again, so that only judging can tell.
func (f folder) rehash() {
	GinkgoHelper()
	list, err := checksums.Load(string(f))
	Expect(err).NotTo(HaveOccurred())
	Expect(checksums.List{}.Save(string(f), slices.Collect(maps.Keys(list))...)).To(Succeed())
}

func (f folder) editReport(edit func(*reports.Report)) {
	GinkgoHelper()
	report, err := reports.Load(string(f))
	Expect(err).NotTo(HaveOccurred())
	edit(report)
	list := f.text(checksums.File)
	Expect(report.Save(string(f))).To(Succeed())
	f.write(checksums.File, list)
}

func (f folder) problems() []error {
	GinkgoHelper()
	v, err := certify.Verify(string(f))
	Expect(err).NotTo(HaveOccurred())
	return v.Problems
}

func aProblem(text string) types.GomegaMatcher {
	return ContainElement(MatchError(ContainSubstring(text)))
}

func copyOf(original folder) folder {
	GinkgoHelper()
	f := newFolder()
	Expect(os.CopyFS(string(f), os.DirFS(string(original)))).To(Succeed())
	return f
}

var _ = Describe("seatrial verify", func() {
	Context("of a plain run", Ordered, ContinueOnFailure, func() {
		const passed, failed = "runs/scale-up-1/", "runs/shrink-during-rollout-1/"
		var original, out folder
		BeforeAll(func() {
			original = newFolder()
			Expect(original.seatrial("run", "scale-up", "shrink-during-rollout", "--bug", "skip-decommission-during-rollout",
				"--out", ".").Status).To(Equal(1))
		})
		BeforeEach(func() { out = copyOf(original) })

		It("passes whatever the verdicts are, and fails once a line is gone", func() {
			Expect(out.seatrial("verify", ".")).To(And(
				HaveField("Status", 0), HaveField("Out",
					MatchRegexp("^verified: 1 passed, 1 failed.*judged again: 2\nmade by seatrial ")),
			))
			lines := strings.SplitAfter(out.text(passed+"trace.jsonl"), "\n")
			out.write(passed+"trace.jsonl", strings.Join(slices.Delete(lines, 5, 6), ""))
			Expect(out.seatrial("verify", ".")).
				To(And(HaveField("Status", 1), HaveField("Err", ContainSubstring(passed+"trace.jsonl: the file was changed"))))
		})

		It("fails wherever the line was", func() {
			out.editReport(func(r *reports.Report) { r.Runs = r.Runs[:1] })
			out.rehash()
			Expect(out.problems()).To(BeEmpty())
			lines := strings.SplitAfter(out.text(passed+"trace.jsonl"), "\n")
			// Every line goes through the same hash, so a spread of them will do.
			for _, i := range []int{0, 1, len(lines) / 3, len(lines) / 2, len(lines) - 3, len(lines) - 2} {
				out.write(passed+"trace.jsonl", strings.Join(slices.Delete(slices.Clone(lines), i, i+1), ""))
				Expect(out.problems()).To(aProblem("trace.jsonl"), "line %d", i+1)
			}
		})

		DescribeTable("sees by the hashes", func(change func(), want string) {
			change()
			Expect(out.problems()).To(aProblem(want))
		},
			Entry("a run that was left out", func() { out.editReport(func(r *reports.Report) { r.Runs = r.Runs[:1] }) },
				"report.json: the file was changed"),
			Entry("a lost folder", func() { Expect(os.RemoveAll(out.path(failed))).To(Succeed()) },
				"trace.jsonl: the file is missing"),
			Entry("lost hashes", func() { Expect(os.Remove(out.path(checksums.File))).To(Succeed()) }, checksums.File),
			Entry("emptied hashes", func() { out.write(checksums.File, "") }, "does not list the file"),
			Entry("damaged hashes", func() { out.write(checksums.File, "cut\n") }, checksums.File+":1:"),
		)

		DescribeTable("sees by judging, though the hashes were made again,", func(change func(), want string) {
			change()
			out.rehash()
			Expect(out.problems()).To(aProblem(want))
		},
			Entry("a failure that became a pass", func() {
				out.editReport(func(r *reports.Report) { r.Runs[1].Verdict, r.Runs[1].Violations = reports.Pass, nil })
			}, "the verdict on it is fail, and the report says pass"),
			Entry("a failure that became an error", func() {
				out.editReport(func(r *reports.Report) { r.Runs[1].Verdict, r.Runs[1].Violations = reports.Error, nil })
			}, "the verdict on it is fail, and the report says error"),
			Entry("another invariant", func() {
				out.replace("report.json", `"invariant": "leaves-before-removal"`, `"invariant": "goes-quiet"`)
			}, "violated, and the report says [goes-quiet"),
			Entry("another cluster", func() { out.replace("report.json", `"sim"`, `"kind"`) },
				"made on sim, and the report says kind"),
			Entry("another scenario", func() { out.replace(passed+"scenario.yaml", "  - settle\n", "") },
				"its steps are not those of scenario.yaml"),
			Entry("another run's trace", func() { out.write(failed+"trace.jsonl", out.text(passed+"trace.jsonl")) },
				"the trace is of scale-up"),
			Entry("a trace that was cut short", func() {
				before, _, _ := strings.Cut(out.text(passed+"trace.jsonl"), `"implied":true`)
				out.write(passed+"trace.jsonl", before[:strings.LastIndexByte(before, '\n')+1])
			}, "it stops before the scenario's last settle"),
			Entry("an emptied trace", func() { out.write(passed+"trace.jsonl", "") }, "the file is empty"),
			Entry("a run outside the folder", func() {
				out.editReport(func(r *reports.Report) { r.Runs[0].Dir = "../x" })
			}, "is not inside"),
		)
	})

	Context("of a certificate", Ordered, ContinueOnFailure, func() {
		var original, out folder
		// The traces are the simulator's, relabelled: the core takes a minute on envtest.
		BeforeAll(func() {
			original = newFolder()
			t, err := target.LoadFS(reference.Files, "target.yaml")
			Expect(err).NotTo(HaveOccurred())
			plan, err := certify.NewPlan(certify.Core, &t.Contract)
			Expect(err).NotTo(HaveOccurred())
			args := []string{"run", "--out", "."}
			for _, s := range plan.Scenarios {
				args = append(args, s.Name)
			}
			Expect(original.seatrial(args...).Status).To(Equal(0))
			claim := certify.Claim{
				Profile: certify.Core, Suite: plan.Suite(), Operator: reports.Build{Name: "reference", Version: "v1"},
			}
			Expect(certify.Issue(string(original), claim)).Error().
				To(MatchError(ContainSubstring("a simulator run never certifies")))

			for _, s := range plan.Scenarios {
				trace := fmt.Sprintf("runs/%s-1/trace.jsonl", s.Name)
				original.replace(trace, `"cluster":"sim"`, `"cluster":"envtest"`)
				original.replace(trace, `"virtual":true,`, "")
			}
			original.replace("report.json", `"sim"`, `"envtest"`)
			certificate, err := certify.Issue(string(original), claim)
			Expect(err).NotTo(HaveOccurred())
			Expect(certificate.Ready).To(And(HaveField("SeenFalse", true), HaveField("SeenTrue", true)))
			Expect(certificate.Save(string(original))).To(Succeed())
		})
		BeforeEach(func() { out = copyOf(original) })

		It("repeats the score", func() {
			Expect(out.seatrial("verify", ".")).
				To(And(HaveField("Status", 0), HaveField("Out", ContainSubstring("success: reference (version v1), core profile"))))
		})

		It("is never deleted by later runs, which say where it went", func() {
			Expect(out.seatrial("run", "at-rest", "--out", ".").Err).
				To(MatchRegexp(`the earlier certificate.* now in .earlier/1\n`))
			for range 4 {
				Expect(out.seatrial("run", "at-rest", "--out", ".").Status).To(Equal(0))
			}
			Expect(out.seatrial("verify", ".earlier/1")).
				To(And(HaveField("Status", 0), HaveField("Out", ContainSubstring("success: "))))
		})

		It("sees another version", func() {
			out.replace("certificate.json", `"v1"`, `"v2"`)
			Expect(out.problems()).To(aProblem("certificate.json: the file was changed"))
		})

		DescribeTable("sees, though the hashes were made again,", func(change func(), want string) {
			change()
			out.rehash()
			Expect(out.problems()).To(aProblem(want))
		},
			Entry("another score", func() { out.replace("certificate.json", `"success"`, `"partial"`) },
				"the score is partial, and the traces give success"),
			Entry("another budget", func() { out.replace("certificate.json", `"budget": 1`, `"budget": 0`) },
				`"budget" is not what`),
			Entry("another badge", func() { out.replace("badge.svg", ">success</text>", ">partial</text>") },
				"not the badge of the certificate"),
			Entry("another timeout", func() { out.replace("certificate.json", `"5s"`, `"4s"`) }, `"timeouts" is not what`),
			Entry("another profile", func() {
				out.replace("certificate.json", `"profile": "core"`, `"profile": "standard"`)
			}, "not those of this release's standard profile"),
			Entry("a missing run", func() { out.editReport(func(r *reports.Report) { r.Runs = r.Runs[1:] }) },
				"the run of api-errors is missing"),
			Entry("a changed scenario", func() { out.replace("runs/delete-1/scenario.yaml", `about: "`, `about: "Not: `) },
				"not the catalog's delete"),
			Entry("a line that moves no verdict", func() {
				lines := strings.SplitAfter(out.text("runs/delete-1/trace.jsonl"), "\n")
				i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"request":{"verb":"get"`) })
				out.write("runs/delete-1/trace.jsonl", strings.Join(slices.Delete(lines, i, i+1), ""))
			}, `"runs" is not what`),
		)
	})

	It("says so if the folder has no report", func() {
		Expect(newFolder().seatrial("verify", ".")).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring("it has no report.json"))))
	})
})

var _ = Describe("seatrial certify", func() {
	var here folder
	BeforeEach(func() { here = newFolder() })

	DescribeTable("refuses, before it writes anything,", func(want string, args ...string) {
		here.writeTarget("./bin/manager")
		Expect(here.seatrial(append([]string{"certify"}, args...)...)).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(want))))
		Expect(here.path("reports")).NotTo(BeAnExistingFile())
	},
		Entry("the simulator", "a simulator run never certifies", "--cluster", "sim"),
		Entry("an unknown profile", `did you mean "core"`, "--profile", "cor"),
		Entry("an operator that is not built", "is it built?", "--target", "target.yaml"),
	)

	It("scores an operator that cannot start as a failure, on envtest", func() {
		here.write("broken", "#!/bin/sh\nexit 7\n")
		Expect(os.Chmod(here.path("broken"), 0o700)).To(Succeed())
		here.writeTarget("./broken")
		Expect(here.seatrial("certify", "--target", "target.yaml", "--profile", "core", "--operator-version", "v3").Status).
			To(Equal(2))
		Expect(reports.LoadCertificate(here.path("reports/out"))).To(And(
			HaveField("Score", reports.Failure), HaveField("Cluster", "envtest"), HaveField("Runs", HaveLen(12)),
			HaveField("Operator", reports.Build{Name: "reference", Version: "v3", Program: "broken",
				Digest: checksums.Of([]byte(here.text("broken")))}),
		))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))
	})
})

var _ = Describe("seatrial init", func() {
	var here folder
	BeforeEach(func() {
		here = newFolder()
		Expect(os.CopyFS(string(here), os.DirFS("../../examples/queue"))).To(Succeed())
	})

	It("writes a target that lint accepts before the operator is built, and only once", func() {
		Expect(here.seatrial("init", ".")).
			To(And(HaveField("Status", 0), HaveField("Out", ContainSubstring("Queue with its size in spec.brokers"))))
		Expect(here.seatrial("lint", "seatrial.yaml").Status).To(Equal(0))

		here.write("seatrial.yaml", "mine")
		Expect(here.seatrial("init", ".")).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring("overwrites nothing"))))
		Expect(here.text("seatrial.yaml")).To(Equal("mine"))
	})

	It("writes nothing if the sample that it would write is in the way", func() {
		Expect(os.Remove(here.path("config/queue.yaml"))).To(Succeed())
		here.write("seatrial-sample.yaml", "mine")
		Expect(here.seatrial("init", ".").Err).To(ContainSubstring("seatrial-sample.yaml: the file exists"))
		Expect(here.text("seatrial-sample.yaml")).To(Equal("mine"))
		Expect(here.path("seatrial.yaml")).NotTo(BeAnExistingFile())
	})
})
