package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// writeWrapped writes the target of writeOperator, whose command a shell script gets as its arguments.
func (f folder) writeWrapped(args, script string) {
	GinkgoHelper()
	f.writeOperator(args, "")
	f.write("wrapper.sh", script)
	target, err := os.ReadFile(f.path("target.yaml"))
	Expect(err).NotTo(HaveOccurred())
	f.write("target.yaml", strings.NewReplacer(
		"command: [", "command: [sh, wrapper.sh, ", "env: {", `env: {PASSWORD: "${MY_PASSWORD}", `,
		"install: [", "install: [login.yaml, ",
	).Replace(string(target)))
	f.write("login.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {username: operator}}")
	f.write("short.yaml", `{apiVersion: seatrial.dev/v1, kind: Scenario, name: short,
  steps: [create: 2, expect: '"called" in resource.metadata.annotations']}`)
}

var _ = Describe("An operator under a wrapper", Label("sim"), func() {
	It("fails no-crash on a fatal signal, in a folder that verifies and holds none of the user's credentials", func() {
		f := newFolder()
		// The operator prints its first line once it has called a member, and its first life gets no further.
		f.writeWrapped(`"--calls=http://{pod}:7000/index"`, `ulimit -c 0
			echo "the operator logs in with $PASSWORD $AWS_SECRET_ACCESS_KEY"
			[ -e crashed ] && exec "$@"
			"$@" --calls='http://{pod}:7000/index,http://{pod}:1' | { read -r line; touch crashed; kill -SEGV 0; }`)
		env := []string{"MY_PASSWORD=CANARYenv", "AWS_SECRET_ACCESS_KEY=CANARYaws"}
		run := finish(f.start(env, "run", "short.yaml", "--target", "target.yaml"))
		Expect(run).To(And(HaveField("Status", 1), HaveField("Out", ContainSubstring("SIGSEGV"))))
		result := f.report().Runs[0]
		Expect(result.Violations).To(ConsistOf(HaveField("Invariant", "no-crash")))
		Expect(f.seatrial("verify", "reports/out").Out).To(HavePrefix("verified"))

		out := os.DirFS(f.path("reports/out"))
		Expect(fs.ReadFile(out, result.Dir+"/operator.log")).
			To(MatchRegexp(`the operator logs in with REDACTED-\d+ \n`))
		Expect(fmt.Sprint(run)).NotTo(ContainSubstring("CANARY"))
		Expect(fs.WalkDir(out, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				Expect(fs.ReadFile(out, name)).NotTo(ContainSubstring("CANARY"), name)
			}
			return err
		})).To(Succeed())
	})
})
