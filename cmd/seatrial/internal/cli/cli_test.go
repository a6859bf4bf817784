package cli

import (
	"bytes"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func call(line string) (status int, output string) {
	var text bytes.Buffer
	return Main(strings.Fields(line), &text, &text), text.String()
}

func TestEachCommandHasExamplesThatParse(t *testing.T) {
	g, root := NewWithT(t), rootCommand(io.Discard, io.Discard)
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Hidden {
			continue
		}
		g.Expect(cmd.Example).To(ContainSubstring(cmd.CommandPath()))
		for line := range strings.Lines(cmd.Example) {
			line, _, _ = strings.Cut(strings.ReplaceAll(line, "|", ">"), ">")
			if words := strings.Fields(line); len(words) > 0 && words[0] == "seatrial" {
				meant, args, err := rootCommand(io.Discard, io.Discard).Find(words[1:])
				g.Expect(err).NotTo(HaveOccurred(), line)
				g.Expect(meant.ParseFlags(args)).To(Succeed(), line)
				g.Expect(meant.ValidateArgs(meant.Flags().Args())).To(Succeed(), line)
			}
		}
	}
}

func TestAMistakeGetsItsFix(t *testing.T) {
	for line, want := range map[string]string{
		"rnu":                `unknown command "rnu"; did you mean "run"?`,
		"certfy --target x":  `unknown command "certfy"; did you mean "certify"?`,
		"help explor":        `did you mean "explore"?`,
		"completion bsh":     `did you mean "bash"?`,
		"run --clustr=sim":   `unknown flag "--clustr"; did you mean "--cluster"?`,
		"run -seed 1":        `unknown flag "-seed"; did you mean "--seed"?`,
		"run --seed x":       `--seed needs a whole number, not "x"`,
		"explore --budget 5": `--budget needs a time such as 90s or 10m, not "5"`,
		"verify":             "an argument is missing\nusage: seatrial verify OUT_DIR",
		"verify a b":         `the argument "b" is one too many`,
	} {
		if status, output := call(line); status != badInput || !strings.Contains(output, want) {
			t.Errorf("%s: got status %d and %q, want %q", line, status, output, want)
		}
	}
}

func TestCompletionAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"__complete run reverse-":         "reverse-scale-down\t",
		"__complete explore --bug keep":   "keep-leftover-pilots\t",
		"__complete replay --cluster e":   "envtest\n",
		"__complete setup --kubernetes 1": "1.34\n",
		"__complete list inv":             "invariants\n",
		"completion zsh":                  "#compdef seatrial",
		"version":                         versionLine(),
		"--version":                       versionLine(),
	} {
		if status, output := call(line); status != 0 || !strings.Contains(output, want) {
			t.Errorf("%s: got status %d and %q, want %q", line, status, output, want)
		}
	}
}
