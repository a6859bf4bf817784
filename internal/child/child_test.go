package child_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/child"
)

const harnessVariable = "CHILD_TEST_HARNESS"

// TestMain doubles as a harness that a test can kill.
func TestMain(m *testing.M) {
	script := os.Getenv(harnessVariable)
	if script == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = os.Stdout
	p, err := child.Start(cmd)
	if err != nil {
		panic(err)
	}
	fmt.Println("started")
	_ = p.Wait()
}

// output is the standard output of a process and its descendants. It ends when the last of them does.
type output struct {
	t     *testing.T
	lines *bufio.Reader
}

func capture(t *testing.T, cmd *exec.Cmd, start func() error) output {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	defer w.Close()
	cmd.Stdout = w
	if err := errors.Join(r.SetReadDeadline(time.Now().Add(30*time.Second)), start()); err != nil {
		t.Fatal(err)
	}
	return output{t, bufio.NewReader(r)}
}

func (o output) await(want string) {
	o.t.Helper()
	if line, err := o.lines.ReadString('\n'); line != want+"\n" {
		o.t.Fatalf("got %q (%v), want %q", line, err, want)
	}
}

func (o output) rest() string {
	o.t.Helper()
	data, err := io.ReadAll(o.lines)
	if err != nil {
		o.t.Fatalf("a process is still running: %v", err)
	}
	return string(data)
}

func shell(t *testing.T, script string) (p *child.Process, out output) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	out = capture(t, cmd, func() (err error) {
		p, err = child.Start(cmd)
		return err
	})
	t.Cleanup(p.Kill)
	return p, out
}

func TestExitIsReportedAndEndsTheGroup(t *testing.T) {
	p, out := shell(t, "sleep 60 & exit 3")
	if exit, ok := errors.AsType[*exec.ExitError](p.Wait()); !ok || exit.ExitCode() != 3 {
		t.Errorf("got %v, want exit status 3", p.Wait())
	}
	out.rest()
}

func TestMissingProgram(t *testing.T) {
	if _, err := child.Start(exec.Command(t.TempDir() + "/none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want a missing file", err)
	}
}

func TestOwnGroup(t *testing.T) {
	p, _ := shell(t, "exec sleep 60")
	if group, err := syscall.Getpgid(p.PID()); group != p.PID() {
		t.Errorf("process %d is in group %d (%v)", p.PID(), group, err)
	}
}

func TestStopLetsItFinish(t *testing.T) {
	p, out := shell(t, "trap 'echo bye; exit 0' TERM; sleep 60 & echo up; wait")
	out.await("up")
	p.Stop(time.Minute)
	if rest := out.rest(); rest != "bye\n" || p.Wait() != nil {
		t.Errorf("got %q and %v, want a farewell and a clean exit", rest, p.Wait())
	}
}

func TestStopKillsWhatIgnoresIt(t *testing.T) {
	p, out := shell(t, "trap '' TERM; sleep 60 & echo up; wait")
	out.await("up")
	p.Stop(10 * time.Millisecond)
	out.rest()
	if err := p.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v, want it killed", err)
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := child.Run(ctx, exec.Command("sleep", "60")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestSurvivesTheThreadThatStartedIt(t *testing.T) {
	cmd := exec.Command("sleep", "0.2")
	results := make(chan error)
	var p *child.Process
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		var err error
		p, err = child.Start(cmd)
		results <- err
	}()
	if err := <-results; err != nil {
		t.Fatal(err)
	}
	if err := p.Wait(); err != nil {
		t.Error(err)
	}
}

func TestKilledHarnessTakesGrandchildrenAlong(t *testing.T) {
	killHarness(t, "sleep 60 & echo started; wait")
}

func killHarness(t *testing.T, script string) {
	t.Helper()
	harness := exec.Command(os.Args[0])
	harness.Env = append(os.Environ(), harnessVariable+"="+script)
	out := capture(t, harness, harness.Start)
	out.await("started")
	out.await("started")
	if err := harness.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = harness.Wait()
	out.rest()
}

func TestEndsWhatLeftItsGroup(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil || runtime.GOOS != "linux" {
		t.Skip("it needs Linux, and setsid")
	}
	const daemon = "(setsid sh -c 'echo started; exec sleep 60' &); sleep 60"
	t.Run("with the child", func(t *testing.T) {
		p, out := shell(t, daemon)
		out.await("started")
		p.Kill()
		out.rest()
	})
	t.Run("with the harness", func(t *testing.T) { killHarness(t, daemon) })
}

func TestTailKeepsTheEnd(t *testing.T) {
	var tail child.Tail
	if got := tail.String(); got != "" {
		t.Errorf("an empty tail gave %q", got)
	}
	for i := range 5000 {
		fmt.Fprintln(&tail, "line", i)
	}
	if got := tail.String(); !strings.HasPrefix(got, "\n    line 4985\n") || !strings.HasSuffix(got, "\n    line 4999") {
		t.Errorf("got %q", got)
	}
}

func TestTailKeepsTheCauseOfAPanic(t *testing.T) {
	var tail child.Tail
	fmt.Fprint(&tail, "starting\npanic: no space left on device\n", strings.Repeat("a frame\n", 40))
	if got := tail.String(); !strings.HasPrefix(got, "\n    panic: no space left on device\n    ...\n    a frame") {
		t.Errorf("got %q", got)
	}
}
