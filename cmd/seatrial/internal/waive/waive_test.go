package waive

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/reports"
)

func TestTheShortestWayToEachFailureIsWaived(t *testing.T) {
	run := func(reason string, after ...string) reports.Run {
		return reports.Run{Violations: []reports.Violation{{
			Invariant: "converges", Reason: reason, After: after, Cause: reports.Cause{Verb: "POST", Kind: "/node/12"},
		}}}
	}
	waiver := func(cause string, after ...string) contract.Waiver {
		return contract.Waiver{Invariant: "converges", Cause: cause, Write: "POST /node/N", After: after, Reason: "known"}
	}
	runs := []reports.Run{
		run("stuck", "create", "grow", "shrink"), run("stuck", "create", "shrink"), run("stuck", "create", "upgrade"),
		run("other", "create", "shrink"), run("old", "create"),
	}
	NewWithT(t).Expect(For(runs, []contract.Waiver{waiver("old")}, "known")).To(Equal([]contract.Waiver{
		waiver("stuck", "create", "shrink"), waiver("stuck", "create", "upgrade"), waiver("other", "create", "shrink"),
	}))
}

var one = []contract.Waiver{{Invariant: "a", After: []string{"create"}, Reason: "b"}}

func TestTheRestOfTheFileStaysAsItIs(t *testing.T) {
	const (
		item = "- invariant: a\n  after: [create]\n  reason: \"b\"\n"
		list = "waivers:\n  - invariant: a\n    after: [create]\n    reason: \"b\"\n"
		flow = `{"invariant":"a","after":["create"],"reason":"b"}`
	)
	// The text between the bars is what gets added.
	for name, marked := range map[string]string{
		"no waivers":         "# é\nname:   x  # why\n\n# the end\n|" + list + "|",
		"no last newline":    "name: x|\n" + list + "|",
		"an open text":       "# top\n|" + list + "|ready: >\n  x",
		"a closed document":  "---\nname: x\n|" + list + "|...\n",
		"a list":             "waivers:\n- {invariant: c, reason: d} # mine\n|" + item + "|\n# next\nname: x\n",
		"a kept text":        "waivers:\n|" + item + "|- invariant: c\n  reason: >+\n    d\n\nname: x\n",
		"an empty list":      "name: é\nwaivers: [|" + flow + "|] # none\n",
		"a list on one line": "waivers: [|" + flow + ", |{invariant: c, reason: d}]\n",
		"JSON":               `{|"waivers": [` + flow + `], |"name": "a\/b"}`,
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			for _, codec := range []encoding.Encoding{
				encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			} {
				parts := strings.Split(strings.ReplaceAll(marked, "\n", newline), "|")
				if !strings.Contains(parts[0]+parts[2], "\n") && newline != "\n" {
					continue
				}
				before, _ := codec.NewEncoder().String(parts[0] + parts[2])
				want, _ := codec.NewEncoder().String(strings.Join(parts, ""))
				if got, err := Add([]byte(before), one); err != nil || string(got) != want {
					t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
				}
			}
		}
	}
}

func TestAReasonStaysText(t *testing.T) {
	for _, reason := range []string{"a: b # c", "two\nlines", `"quoted" ${X}`, "true", "- [x]", "a, b"} {
		waivers := []contract.Waiver{{Invariant: "a", Reason: reason}}
		NewWithT(t).Expect(Add([]byte("name: x\n"), waivers)).To(HavePrefix("name: x\nwaivers:\n  - "), reason)
	}
}

func TestAListThatIsSharedIsLeftAlone(t *testing.T) {
	NewWithT(t).Expect(Add([]byte("other: &all []\nwaivers: *all\n"), one)).Error().
		To(MatchError(ContainSubstring("add them by hand:\nwaivers:\n  - invariant: a")))
}
