package operator

import (
	"bytes"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
)

// panicsIn feeds output to a watcher in pieces that ignore the ends of lines.
func panicsIn(output string) string {
	var found []string
	w := &watcher{options: StartOptions{Log: &Log{}, Panicked: func(message string) { found = append(found, message) }}}
	for piece := range slices.Chunk([]byte(output), 7) {
		_, _ = w.Write(piece)
	}
	return strings.Join(found, "|")
}

func TestWhatLoggersMakeOfARecoveredPanic(t *testing.T) {
	var out bytes.Buffer
	for name, logger := range map[string]logr.Logger{
		"klog":       textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&out))),
		"funcr":      funcr.New(func(name, fields string) { fmt.Fprintln(&out, name, fields) }, funcr.Options{}),
		"funcr JSON": funcr.NewJSON(func(entry string) { fmt.Fprintln(&out, entry) }, funcr.Options{}),
		"slog":       logr.FromSlogHandler(slog.NewTextHandler(&out, nil)),
		"slog JSON":  logr.FromSlogHandler(slog.NewJSONHandler(&out, nil)),
	} {
		for _, value := range []string{"boom", `no "such" key`} {
			out.Reset()
			utilruntime.PanicHandlers[0](klog.NewContext(t.Context(), logger.WithValues("controller", "db")), value)
			if got := panicsIn(out.String()); got != value {
				t.Errorf("%s: found %q in %.300s", name, got, &out)
			}
		}
		out.Reset()
		logger.Info("Observed a panic in the member's log, so restarting it", "panic", "boom")
		logger.Info("Observed a panic")
		logger.Info("the member says: Observed a panic: boom")
		logger.Error(nil, "the member failed", "last", "Observed a panic: boom", "log",
			"E0102 03:04:05.678901 1 a.go:1] Observed a panic: boom\npanic: boom")
		logger.Info("no panic: all is well", "entry", `{"msg":"Observed a panic","panic":"boom"}`)
		if got := panicsIn(out.String()); got != "" {
			t.Errorf("%s: found %q in %s", name, got, &out)
		}
	}
}

func TestPanicIn(t *testing.T) {
	for line, want := range map[string]string{
		"2026-01-02T03:04:05Z\tERROR\tObserved a panic\t" +
			`{"controller": "db", "panic": "a \"b\"", "stacktrace": "goroutine 9 [running]:\n"}`: `a "b"`,
		`{"level":"error","ts":1.5,"msg":"Observed a panic","controller":"db","panic":"boom","panicGoValue":"x"}`: "boom",
		"2026-01-02T03:04:05Z\tINFO\tObserved a panic in reconciler: boom\t" +
			`{"controller": "db"}`: "boom",
		`{"level":"info","msg":"Observed a panic in reconciler: runtime error: boom","controller":"db"}`: "runtime error: boom",
		`E0102 03:04:05.678901       1 runtime.go:79] Observed a panic: "nil map" (nil map)`:             `"nil map" (nil map)`,
		`E0102 03:04:05.678901       1 panic.go:262] "Observed a panic" panic=<`:                         "see its log",
		`2026/01/02 03:04:05 ERROR Observed a panic panic=boom stacktrace="..."`:                         "boom",
		"panic: boom":                        "boom",
		"fatal error: concurrent map writes": "concurrent map writes",

		"2026-01-02T03:04:05Z\tINFO\tnever Observed a panic: good\t{}":                       "",
		"2026-01-02T03:04:05Z\tINFO\tchecked\t" + `{"last": "ERROR Observed a panic: boom"}`: "",
		`{"level":"info","msg":"recovering from a panic: none so far","panic":"no"}`:         "",
		`controller_runtime_reconcile_panics_total 0`:                                        "",
		"\tpanic: boom": "",
	} {
		if got, ok := PanicIn([]byte(line + "\n")); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v, want %q", line, got, ok, want)
		}
	}
}

func TestTheRuntimesWordsCountOnlyWithAStack(t *testing.T) {
	const stack = "\ngoroutine 1 [running]:\nmain.main()\n\ngoroutine 2 [sleep]:\n"
	for output, want := range map[string]string{
		"panic: boom\n[signal SIGSEGV: segmentation violation]\n" +
			stack: "boom",
		"panic: first\n\tpanic: second\n" +
			stack: "first",
		"fatal error: no config\npanic: boom\n" +
			stack: "boom",
		"fatal error: stack overflow\n\nruntime stack:\nruntime.throw()\n\ngoroutine 1 gp=0xc000002380 m=0 mp=0x5a0 [running]:\n": "stack overflow",
		"fatal error: no config\n":                        "",
		"panic: the disk is full\ngoroutine count is 7\n": "",
		"panic: long ago\n" + strings.Repeat("working\n", stackWithin) +
			stack: "",
		"SIGQUIT: quit\n" + stack: "",
	} {
		if got := panicsIn(output); got != want {
			t.Errorf("%.100q: found %q, want %q", output, got, want)
		}
	}
}

func TestAnEndlessLineIsNeitherKeptNorHidesTheNext(t *testing.T) {
	found := 0
	w := &watcher{options: StartOptions{Log: &Log{}, Panicked: func(string) { found++ }}}
	_, _ = w.Write(make([]byte, 3*maxLine))
	kept := len(w.line)
	_, _ = w.Write([]byte("\nObserved a panic: boom\n"))
	if kept != maxLine || found != 1 {
		t.Errorf("kept %d bytes and found %d panics", kept, found)
	}
}

func TestALongLogKeepsItsBeginningAndItsEnd(t *testing.T) {
	var log Log
	fmt.Fprintln(&log, "first")
	if got := string(log.Bytes()); got != "first\n" {
		t.Errorf("a short log is %q", got)
	}
	_, _ = log.Write(bytes.Repeat([]byte("x\n"), maxHead))
	fmt.Fprintln(&log, "last")
	got := string(log.Bytes())
	if !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "\nlast\n") || len(got) > maxHead+maxEnd+100 ||
		!strings.Contains(got, fmt.Sprintf("[%d more bytes", maxHead+11)) || !strings.HasSuffix(log.Tail(), " last") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-200:])
	}
}

func TestMarksAreWhereLinesBegin(t *testing.T) {
	var now time.Duration
	log := Log{Clock: func() time.Duration { return now }}
	for _, text := range []string{"one\ntw", "o", "\nthree\n", "four\n"} {
		now += time.Second
		fmt.Fprint(&log, text)
	}
	fmt.Fprint(&log, "at the same time\n")
	log.Finish()
	fmt.Fprint(&log, "stopping\n")
	want := []Mark{{Offset: 0, At: time.Second}, {Offset: 8, At: 3 * time.Second}, {Offset: 14, At: 4 * time.Second},
		{Offset: 36, At: 4 * time.Second, Late: true}}
	if got := log.Marks(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTheTailHasNoPartOfASecretOfManyLines(t *testing.T) {
	key := strings.Repeat("MIIEvQIBADANBgkq\n", 30)
	log := Log{Scrub: func(text []byte) []byte { return []byte(strings.ReplaceAll(string(text), key, "REDACTED\n")) }}
	fmt.Fprint(&log, "bad key: ", key)
	if got := log.Tail(); got != "\n    bad key: REDACTED" {
		t.Errorf("got %q", got)
	}
}

func TestAFloodedLogKeepsNoHalfLine(t *testing.T) {
	var log Log
	const line = "the password is hunter2hunter2\n"
	_, _ = log.Write(bytes.Repeat([]byte(line), 2*maxHead/len(line)))
	kept := log.Bytes()
	if rest := strings.ReplaceAll(string(kept), line, ""); len(kept) > maxHead+2*maxEnd ||
		!regexp.MustCompile(`^\.+\n\[\d+ more [^]]*]\n$`).MatchString(rest) {
		t.Errorf("it kept %d bytes, and beside whole lines %q", len(kept), rest)
	}
}
