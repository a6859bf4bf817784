package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

// bomb has 2^(levels+1) values once it is expanded.
func bomb(levels int) string {
	text := "a0: &a0 [x, x]\n"
	for i := range levels {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestLimits(t *testing.T) {
	const (
		deep = ": the value is nested deeper than the limit of 200 levels"
		many = ": the file's aliases expand to more keys and values than the limit of 50000"
	)
	nested := func(levels int) string { return strings.Repeat("[", levels) + "1" + strings.Repeat("]", levels) }
	for name, c := range map[string]struct{ text, want string }{
		"deep, and allowed":     {nested(maxDepth), "<nil>"},
		"too deep":              {"a: 1\nb: " + nested(maxDepth), "f:2" + deep},
		"too deep to parse":     {"a: 1\nb: " + nested(10_001), "f:2" + deep},
		"too deep in blocks":    {"a:\n" + strings.Repeat("- ", 10_000) + "1", "f:2" + deep},
		"an alias in itself":    {"a: &a [*a]", "f:1" + deep},
		"a merge in itself":     {"a: &a {<<: *a}", "f:1" + deep},
		"many aliases, allowed": {bomb(10), "<nil>"},
		"a bomb":                {bomb(40), "f:14" + many},
		"a bomb over documents": {bomb(10) + strings.Repeat("--- *a10\n", 1000), "f:18" + many},
		"a bomb of text": {"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 50) + "]",
			"f:2: the file's aliases expand to more text than the limit of 4 MiB"},
		"many values, allowed": {strings.Repeat("- a\n", maxValues-1), "<nil>"},
		"one value over": {strings.Repeat("- a\n", maxValues),
			"f:50000: the file has more keys and values than the limit of 50000"},
	} {
		if _, err := ParseOne("f", []byte(c.text)); fmt.Sprint(err) != c.want {
			t.Errorf("%s:\ngot  %v\nwant %s", name, err, c.want)
		}
	}
}

func TestOnlyTheFirstProblemsAreShown(t *testing.T) {
	lines := strings.Split(asJSON(strings.Repeat("a: 1\n", 151)), "\n")
	if want := "f:102: and 50 more, from here on"; len(lines) != maxProblems+1 || lines[maxProblems] != want {
		t.Errorf("got %d lines, the last %q; want 101 and %q", len(lines), lines[len(lines)-1], want)
	}
}
