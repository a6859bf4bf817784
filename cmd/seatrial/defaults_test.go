package main

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

var _ = Describe("By default", func() {
	var here folder
	BeforeEach(func() { here = newFolder() })

	Context("beside a seatrial.yaml", func() {
		BeforeEach(func() {
			here.writeTarget("sh", "-c", "echo mine >&2; exit 7")
			Expect(os.Rename(here.path("target.yaml"), here.path("seatrial.yaml"))).To(Succeed())
		})

		It("that target is tested, and replayed", func() {
			mine := And(HaveField("Status", 2), HaveField("Out", ContainSubstring("exit status 7")))
			Expect(here.seatrial("run", "scale-up")).To(mine)
			Expect(newFolder().seatrial("replay", here.path("reports/out/runs/scale-up-1"))).To(mine)
		})

		It("the reference is tested if a flag asks for it", func() {
			Expect(here.seatrial("run", "scale-up", "--target", "reference").Status).To(Equal(0))
			Expect(here.seatrial("replay", "reports/out/runs/scale-up-1").Status).To(Equal(0))
			Expect(here.seatrial("run", "delete", "--bug", "undo-infra-first").Status).To(Equal(1))
			Expect(here.seatrial("run", "scale-up", "--target", "").Status).To(Equal(2))
		})

		DescribeTable("a misspelt scenario is an error before anything starts", func(step, want string) {
			here.write("mine.yaml", scenario("create: 3", "settle", step))
			for _, command := range []string{"run", "explore", "lint"} {
				Expect(here.seatrial(command, "mine.yaml")).To(And(
					HaveField("Status", 2), HaveField("Err", And(HavePrefix("mine.yaml:7: "), ContainSubstring(want))),
				), command)
			}
			Expect(here.path("reports")).NotTo(BeAnExistingFile())
		},
			Entry(nil, "change: grow-volum", `did you mean "grow-volume"?`),
			Entry(nil, `expect: "!has(resource.status.waitngFor)"`, `did you mean "waitingFor"?`),
			Entry(nil, "patch: {spec: {imgae: x}}", `did you mean "image"?`),
		)
	})

	It("lint checks scenarios against the target among its files", func() {
		here.writeTarget("never-started")
		here.write("mine.yaml", scenario("create: 3", "expect: facts.joinMarkr"))
		Expect(here.seatrial("lint", "mine.yaml").Out).To(ContainSubstring("not checked against a target"))
		for _, target := range []string{"target.yaml", "--target=reference"} {
			Expect(here.seatrial("lint", "mine.yaml", target)).To(And(
				HaveField("Status", 2), HaveField("Err", ContainSubstring(`"joinMarker"?`)),
			))
		}
	})

	DescribeTable("sim has envtest's version of Kubernetes", func(assets, want, note string) {
		env := []string{"KUBEBUILDER_ASSETS="}
		if assets != "" {
			for _, program := range []string{binaries.Etcd, binaries.APIServer} {
				here.write(program, "#!/bin/sh\necho Kubernetes v"+assets+"\n")
				Expect(os.Chmod(here.path(program), 0o700)).To(Succeed())
			}
			env[0] += string(here)
		}
		Expect(finish(here.start(env, "run", "at-rest"))).To(And(
			HaveField("Out", HavePrefix("reference on sim "+want)), HaveField("Err", ContainSubstring(note)),
		))
		Expect(here.report().Kubernetes).To(HavePrefix(want))
	},
		Entry("with no assets", "", binaries.DefaultKubernetes, ""),
		Entry("with assets", "1.36.2", "1.36.2", ""),
		Entry("or says that it cannot", "1.32.0", binaries.DefaultKubernetes, "cannot follow Kubernetes 1.32.0"),
	)

	It("commands that write nothing need no folder to write in", func() {
		// Not even root can make a folder below a file.
		here.write("mine.yaml", scenario("create: 3"))
		nowhere := here.path("mine.yaml/below")
		env := []string{"HOME=" + nowhere, "XDG_CACHE_HOME=", "TMPDIR=" + nowhere}
		for _, args := range [][]string{{"version"}, {"--help"}, {"lint", "mine.yaml"}} {
			Expect(finish(here.start(env, args...)).Status).To(Equal(0), args[0])
		}
		Expect(finish(here.start(env, "doctor")).Out).To(ContainSubstring(nowhere), "TMPDIR is still the user's")
	})

	It("a scenario that was edited in the output folder is kept", func() {
		const file = "reports/out/runs/at-rest-1/scenario.yaml"
		Expect(here.seatrial("run", "at-rest").Status).To(Equal(0))
		edited := here.text(file) + "# mine\n"
		Expect(os.RemoveAll(here.path("reports/out/runs/at-rest-1"))).To(Succeed())
		Expect(os.Mkdir(here.path("reports/out/runs/at-rest-1"), 0o700)).To(Succeed())
		here.write(file, edited)

		Expect(here.seatrial("run", file)).To(And(HaveField("Status", 2), HaveField("Err", HavePrefix("--out: "+file))))
		Expect(here.seatrial("run", "scale-up")).To(And(
			HaveField("Status", 0), HaveField("Err", ContainSubstring(".earlier/1")),
		))
		Expect(here.text(file)).To(Equal(edited))
	})
})
