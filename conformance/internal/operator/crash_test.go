package operator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/target"
)

const segfault = "fatal signal SIGSEGV (segmentation fault)"

// crashesOf runs an operator to its end, and returns the crashes that were reported before that.
func crashesOf(t *testing.T, driver Driver) string {
	t.Helper()
	w, _ := start(t, driver)
	<-w.exit
	return drain(w.panics)
}

func TestAFatalSignalIsACrash(t *testing.T) {
	for script, want := range map[string]string{
		`kill -SEGV $$`:                               segfault,
		`kill -FPE $$`:                                "fatal signal SIGFPE (floating point exception)",
		`sh -c 'kill -SEGV $$'; exit $?`:              segfault,
		`echo "signal: segmentation fault"; exit 1`:   segfault,
		`echo "exit status 139"; exit 1`:              segfault,
		`echo "Segmentation fault (core dumped)"`:     "fatal signal: Segmentation fault",
		`echo "./run: line 3:  41 Aborted  ./op"`:     "fatal signal: Aborted",
		`kill -KILL $$`:                               "",
		`kill -TERM $$`:                               "",
		`exit 137`:                                    "",
		`exit 2`:                                      "",
		`echo "signal: killed"; exit 1`:               "",
		`echo Aborted; exit 1`:                        "",
		`echo "Segmentation fault"; echo on; exit 1`:  "",
		`echo "db-0 had a Segmentation fault"; false`: "",
	} {
		if got := crashesOf(t, shell("ulimit -c 0; "+script, nil)); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
	got := crashesOf(t, self("signalled"))
	if !strings.HasPrefix(got, "fatal signal SIGABRT") || strings.Contains(got, "|") {
		t.Errorf("a Go program: got %q", got)
	}
}

func TestAFatalSignalInAPodIsACrash(t *testing.T) {
	if got := crashesOf(t, inCluster(t, nil, "sh", "-c", "ulimit -c 0; kill -SEGV $$")); got != segfault {
		t.Errorf("got %q", got)
	}
}

func traceback(frame string) string {
	return "Traceback (most recent call last):\n  File " + frame + "\n    main()\nKeyError: 'size'\n"
}

func TestAnUncaughtExceptionIsACrash(t *testing.T) {
	const (
		javaError = "java.lang.IllegalStateException: no size"
		java      = javaError + "\n\tat Op.main(Op.java:3)\n"
		node      = "TypeError: no size\n    at main (/op.js:1:7)\n"
		rust      = "thread 'main' panicked at src/main.rs:2:5:\nno size\nnote: run with `RUST_BACKTRACE=1`\n"
	)
	script, keyError := traceback(`"op.py", line 2, in <module>`), "KeyError: 'size'"
	for name, c := range map[string]struct{ source, output, status, want string }{
		"Python":                  {"import os\nmain()", script, "1", keyError},
		"Python, with more after": {"import os\nmain()", script + "Task was destroyed\n", "1", keyError},
		"Python, with no source":  {"", script, "1", keyError},
		"Python, as a module":     {"", traceback(`"<frozen runpy>", line 198, in _run_module_as_main`), "1", keyError},
		"Python, raised again":    {"try:\n  main()\nexcept Exception:\n  log()\n  raise\n", script, "1", keyError},
		"Python, not handled":     {"try:\n  main()\nexcept KeyboardInterrupt:\n  pass\nend()", script, "1", keyError},
		"Python, logged by main":  {"", traceback(`"op.py", line 2, in main`), "1", ""},
		"Python, logged at last":  {"try:\n  main()\nexcept Exception:\n  log()\n  exit(1)\n", script, "1", ""},
		"Python, logged earlier":  {"", script + "the API server is away\n", "1", ""},
		"Java":                    {"", `Exception in thread "main" ` + java + "stopping\n", "1", javaError},
		"Java, its last thread":   {"", `Exception in thread "worker" ` + java, "0", javaError},
		"Java, a thread earlier":  {"", `Exception in thread "worker" ` + java + "the API server is away\n", "1", ""},
		"Java, logged":            {"", java, "1", ""},
		"Node":                    {"", node + "\nNode.js v22.1.0\n", "1", "TypeError: no size"},
		"Node, logged":            {"", node, "1", ""},
		"Rust":                    {"", rust, "101", "src/main.rs:2:5: no size"},
		"Rust, a task earlier":    {"", rust + "Error: the API server is away\n", "1", ""},
	} {
		dir := t.TempDir()
		if c.source != "" {
			if err := os.WriteFile(filepath.Join(dir, "op.py"), []byte(c.source), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		command := []string{"sh", "-c", `printf %s "$1" >&2; exit $2`, "sh", c.output, c.status}
		if got := crashesOf(t, Process{target.Operator{Command: command, Dir: dir}}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAKillByTheHarnessIsNoCrash(t *testing.T) {
	w, stop := start(t, shell(`echo "Segmentation fault"; exec sleep 60`, nil))
	for len(w.log.Bytes()) == 0 {
		time.Sleep(time.Millisecond)
	}
	stop()
	if err, crashes := <-w.exit, drain(w.panics); err == nil || crashes != "" {
		t.Errorf("got %v, and the crashes %q", err, crashes)
	}
}
