package program

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func start(t *testing.T, script string) *Program {
	t.Helper()
	p, err := Start(exec.Command("sh", "-c", script))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p
}

func TestAProgramThatGoesWrongIsNamed(t *testing.T) {
	for script, want := range map[string]string{
		`read e; echo oops >&2; exit 3`: "it had ended, with exit status 3\n    oops",
		`read e; echo hello`:            `it printed "hello", which is no answer`,
		`read e; echo '{"txt": "a"}'`:   `unknown field "txt"`,
		`read e; echo '{"used": 3}'`:    "it used 3 bytes of 2",
		`yes | tr -d '\n'`:              "a line of more than 4 MiB",
	} {
		p := start(t, script)
		for range 2 {
			if _, err := p.Ask(Event{Event: Data, Data: []byte("hi")}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", script, err, want)
			}
		}
	}
	if _, err := Start(exec.Command("./no-such-program")); err == nil ||
		!strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("got %v for a program that is not there", err)
	}
}

func TestVirtualTimeWaitsForTheProgram(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := start(t, `read e; sleep 0.05; echo '{"data": "AAE=", "text": "a"}'; read e; sleep 100`), time.Now()
		if answer, err := p.Ask(Event{Event: Open}); err != nil || string(answer.Bytes()) != "\x00\x01a" {
			t.Fatalf("got %q, %v", answer.Bytes(), err)
		}
		time.Sleep(time.Hour) // this would hang if a goroutine waited for the process
		p.timeout = 20 * time.Millisecond
		if _, err := p.Ask(Event{Event: Close}); err == nil || !strings.Contains(err.Error(), "gave no answer") {
			t.Errorf("got %v from a silent program", err)
		}
		if took := time.Since(began); took != time.Hour {
			t.Errorf("the virtual clock moved by %s", took)
		}
		if syscall.Kill(p.cmd.Process.Pid, 0) == nil {
			t.Error("the program is still there")
		}
	})
}
