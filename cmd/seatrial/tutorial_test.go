package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

var (
	// tutorialStep is a command with what it prints, or an edit of a file.
	tutorialStep = regexp.MustCompile("(?m)^    \\$ (.*)\\n((?:    [^$].*\\n)*)|^```diff\\n--- (.*)\\n((?:[-+].*\\n)+)```")
	// figure stands for what differs between runs and releases: a count or a time, and the spaces that align it.
	figure = regexp.MustCompile(`[\d.]*\d(m?s\b)?|\s`)
)

// shell runs a command line, in which seatrial is the program under test.
func (f folder) shell(line string, env ...string) outcome {
	GinkgoHelper()
	cmd := exec.Command("sh", "-c", `seatrial() { "$0" "$@"; }; `+line, self())
	cmd.Dir, cmd.Env = string(f), append(append(os.Environ(), asCommand+"=1"), env...)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return finish(session)
}

// sideOf is the text of a diff's lines with that sign.
func sideOf(diff, sign string) (text string) {
	for line := range strings.Lines(diff) {
		if rest, ok := strings.CutPrefix(line, sign); ok {
			text += rest
		}
	}
	return text
}

var _ = Describe("The tutorial", Label("manual", "tutorial"), func() {
	It("works as it is written, in what a release archive holds", func() {
		root := newFolder()
		for _, name := range []string{"go.mod", "go.sum"} {
			root.write(name, textOf(checkout+"/"+name))
		}
		here := folder(root.path("examples/queue"))
		Expect(os.CopyFS(string(here), os.DirFS(checkout+"/examples/queue"))).To(Succeed())
		Expect(os.CopyFS(root.path("examples/workflow"), os.DirFS(checkout+"/examples/workflow"))).To(Succeed())
		steps := tutorialStep.FindAllStringSubmatch(textOf(checkout+"/docs/tutorial.md"), -1)
		Expect(len(steps)).To(BeNumerically(">", 5))
		for _, step := range steps {
			command, shown, file, diff := step[1], step[2], step[3], step[4]
			By(cmp.Or(command, "editing "+file))
			if file != "" {
				here.replace(file, sideOf(diff, "-"), sideOf(diff, "+"))
				continue
			}
			status := 0
			if strings.Contains(shown, "FAIL") {
				status = 1
			}
			result := here.shell(command)
			Expect(result.Status).To(Equal(status), "%s\n%s%s", command, result.Out, result.Err)
			for line := range strings.Lines(shown) {
				Expect(figure.ReplaceAllString(result.Out, "")).
					To(ContainSubstring(figure.ReplaceAllString(strings.TrimSuffix(line, "...\n"), "")), result.Out)
			}
		}
	})
})

var _ = Describe("The GitHub Action's script", func() {
	It("fails the job, with a summary and an annotation", func() {
		here := newFolder()
		script, err := filepath.Abs(checkout + "/scripts/action")
		Expect(err).NotTo(HaveOccurred())
		result := here.shell(`"$SCRIPT"`, "SCRIPT="+script, "SEATRIAL="+self(), "COMMAND=run", "TARGET=reference",
			"ARGS=reverse-scale-down\n--bug keep-decommissioned-member", "REPORT=out", "GITHUB_OUTPUT=outputs",
			"GITHUB_STEP_SUMMARY=summary")
		Expect(result).To(And(HaveField("Status", 1), HaveField("Out",
			MatchRegexp(`(?s)^::stop-commands::\S+\n.*FAIL.*\n::seatrial-\d+::\n::error file=reference,title=converges`))))
		Expect(here.text("summary")).To(ContainSubstring("reverse-scale-down"))
		Expect(here.text("outputs")).To(Equal("reported=true\n"))
	})
})
