package trace

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// sample has every field of format 1. Later releases must read it as it is.
func sample(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func written(t *testing.T, trace *Trace) string {
	t.Helper()
	var lines strings.Builder
	if err := Write(&lines, trace); err != nil {
		t.Fatal(err)
	}
	return lines.String()
}

func TestFormat1OpensWhole(t *testing.T) {
	want := string(sample(t))
	for _, text := range []string{want, strings.ReplaceAll(want, "\n", "\r\n"), strings.TrimSpace(want)} {
		got, err := Read("f", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, written(t, got)); diff != "" {
			t.Error(diff)
		}
		if size, _, _ := unstructured.NestedInt64(got.Events[2].Change.Object.(*unstructured.Unstructured).Object, "spec",
			"replicas"); size != 3 {
			t.Errorf("the resource has the size %d, want 3", size)
		}
		if _, typed := got.Events[3].Change.Object.(*corev1.ConfigMap); !typed {
			t.Errorf("a ConfigMap was read as %T", got.Events[3].Change.Object)
		}
	}
}

func TestWriteFillsInWhatReadNeeds(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db-0"}}
	got, err := Read("f", strings.NewReader(written(t,
		&Trace{Events: []Event{{Change: &Change{Type: watch.Added, Object: pod}}}})))
	if err != nil {
		t.Fatal(err)
	}
	want := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: pod.ObjectMeta}
	if diff := cmp.Diff(want, got.Events[0].Change.Object); diff != "" || pod.Kind != "" {
		t.Errorf("%s; the caller's object has the kind %q", diff, pod.Kind)
	}
}

func TestBadHeaders(t *testing.T) {
	for text, want := range map[string]string{
		``:                          "f:1: the file is empty",
		`apiVersion: v1`:            "f:1: this is not the header of a trace",
		`{"at":0,"gap":{}}`:         "f:1: this is not the header of a trace",
		`{"format":1,"seed":"one"}`: "f:1: this is not the header of a trace",
		`{"format":3,"seed":"one"}`: "f:1: the trace has format 3, and this release reads up to 2",
	} {
		if got, err := Read("f", strings.NewReader(text)); got != nil || fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestABadEventLeavesThoseBeforeIt(t *testing.T) {
	for line, want := range map[string]string{
		`{"at":1,"ste`:                "the line is cut short or damaged: unexpected end of JSON input",
		`{"at":1}`:                    "an event must be of one kind, and this is of 0",
		`{"gap":{},"step":{}}`:        "an event must be of one kind, and this is of 2",
		`{"change":{"type":"ADDED"}}`: "this is not a Kubernetes object with an apiVersion and a kind",
		`{"change":{"type":"GONE","object":{"apiVersion":"v1","kind":"Pod"}}}`: `the type of a change must be ADDED, MODIFIED or DELETED, not "GONE"`,
		strings.Repeat(" ", maxLine+1):                                         "the line is longer than the limit of 16 MiB",
	} {
		got, err := Read("f", strings.NewReader("{\"format\":1}\n{\"gap\":{}}\n"+line))
		if fmt.Sprint(err) != "f:3: "+want || len(got.Events) != 1 {
			t.Errorf("%.80s: got %d events and %v, want 1 and f:3: %s", line, len(got.Events), err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	for size, want := range map[int64]string{
		0:           "<nil>",
		100:         "f:1: this is not the header of a trace",
		maxFile:     "f:1: the line is longer than the limit of 16 MiB",
		maxFile + 1: "f: the trace is larger than the limit of 1 GiB",
	} {
		if err := errors.Join(os.WriteFile("f", nil, 0o600), os.Truncate("f", size)); err != nil {
			t.Fatal(err)
		}
		if got, err := Load("f"); got != nil || fmt.Sprint(err) != want {
			t.Errorf("%d zero bytes: got %v, %v; want %s", size, got, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	for line := range bytes.Lines(sample(f)) {
		f.Add(append([]byte("{\"format\":1}\n"), line...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Read("f", bytes.NewReader(data))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if again, err := Read("f", strings.NewReader(written(t, got))); err != nil || len(again.Events) != len(got.Events) {
			t.Fatalf("%s is not read back: %v", written(t, got), err)
		}
	})
}

func TestFormat1GetsTheTraitsThatItsNamesStoodFor(t *testing.T) {
	got, err := Read("f", strings.NewReader(`{"format":1,"cluster":"kind"}
{"fault":{"kind":"lose-node","member":1}}
{"fault":{"kind":"member-errors","member":1}}
{"step":{"text":"change: grow-volume"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if !got.Header.RealNodes || got.Events[0].Fault.Traits != (FaultTraits{DeletesPod: true, CutsOff: true}) ||
		got.Events[1].Fault.Traits != (FaultTraits{HindersOperator: true}) || !got.Events[2].Step.GrowsVolumes {
		t.Errorf("got %s", written(t, got))
	}
}
