package conformance_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/sim/trace"
)

// tour is a recorded run of the reference operator through an upgrade, a shrink, some faults and a deletion.
func tour(f testing.TB) (*trace.Trace, []string) {
	f.Helper()
	packed, err := os.ReadFile("testdata/tour.jsonl.gz")
	if err != nil {
		f.Fatal(err)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		f.Fatal(err)
	}
	data, err := io.ReadAll(unpacker)
	if err != nil {
		f.Fatal(err)
	}
	whole, err := trace.Read("tour", bytes.NewReader(data))
	if err != nil {
		f.Fatal(err)
	}
	return whole, slices.Collect(strings.Lines(string(data)))
}

// jsonField captures a key, and its value if that is a single one.
var jsonField = regexp.MustCompile(`("[^"]+"):("[^"\\]*"|[-\w.]+)?`)

// withField gives one field of a line another value. With no value, or in place of a list or a mapping, the field is lost.
func withField(line string, field uint8, value string) string {
	all := jsonField.FindAllStringSubmatchIndex(line, -1)
	at := all[int(field)%len(all)]
	if value == "" || at[4] < 0 {
		return line[:at[2]] + `"lost"` + line[at[3]:]
	}
	return line[:at[4]] + value + line[at[5]:]
}

// FuzzJudge changes a field of a real trace and loses some events, since random bytes would seldom get past the reader.
func FuzzJudge(f *testing.F) {
	whole, lines := tour(f)
	for i, value := range []string{"", "null", "-1", "0", "2000000000", "false", `""`, `"db-9"`, `"DELETED"`} {
		for line := i; line < len(lines); line += 60 {
			f.Add(uint16(line), uint8(line+i), value, uint16(line*7), uint8(i*i))
		}
	}
	f.Fuzz(func(t *testing.T, line uint16, field uint8, value string, lostFrom uint16, lost uint8) {
		i := int(line) % len(lines)
		text := withField(lines[i], field, value)
		if i > 0 {
			text = lines[0] + text
		}
		changed, err := trace.Read("f", strings.NewReader(text))
		if err != nil {
			return
		}
		changed.Events = slices.Concat(whole.Events[:max(0, i-1)], changed.Events, whole.Events[i:])
		from := int(lostFrom) % len(changed.Events)
		changed.Events = slices.Delete(changed.Events, from, min(from+int(lost), len(changed.Events)))

		first, again := conformance.Judge(changed), conformance.Judge(changed)
		if first.Verdict == "" || first.String() != again.String() {
			t.Fatalf("one trace has two verdicts:\n%s\n%s", first, again)
		}
		_, _ = probe.Readiness(changed) // it must only not panic
	})
}

func TestASetOfAnySizeIsJudged(t *testing.T) {
	_, lines := tour(t)
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"object":{"kind":"StatefulSet"`) })
	lines[i] = regexp.MustCompile(`"spec":\{"replicas":\d+`).ReplaceAllString(lines[i], `"spec":{"replicas":2147483647`)
	huge, err := trace.Read("f", strings.NewReader(strings.Join(lines[:i+1], "")))
	if err != nil {
		t.Fatal(err)
	}
	if run := conformance.Judge(huge); len(run.Violations) != 1 || run.Violations[0].Invariant != "bounded-creation" {
		t.Errorf("got %s", run)
	}
}
