package lockstep_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/internal/lockstep/overlay"
)

var repeats = flag.Int("repeats", 10, "how often the program is run to see that it does the same")

func TestTheClockIsVirtualFromInitOn(t *testing.T) {
	new(rig).run(t, "sleep").expect(t, "24h1m0s 2000-01-02 00:01:00 1\n")
}

func TestASeedDecidesTheWholeRun(t *testing.T) {
	first := new(rig).run(t, "mix").output.String()
	if lines := strings.Count(first, "\n"); lines != 20 {
		t.Fatalf("%d lines:\n%s", lines, first)
	}
	for range *repeats {
		new(rig).run(t, "mix").expect(t, first)
	}
	if other := (&rig{options: lockstep.Options{Seed: 1}}).run(t, "mix"); other.output.String() == first {
		t.Error("another seed gave the same run")
	}
}

func TestCallsToCTakeNoTime(t *testing.T) {
	if !build.Default.CgoEnabled {
		t.Skip("cgo is off")
	}
	new(rig).run(t, "cgo").expect(t, "0s 0\n")
}

func TestAnExitKeepsItsStatusAndAllOutput(t *testing.T) {
	r := new(rig).run(t, "exit")
	exit, ok := errors.AsType[*exec.ExitError](r.exit)
	if !ok || exit.ExitCode() != 7 || r.elapsed != time.Hour || r.output.Len() != 200_000 {
		t.Errorf("%v after %s, with %d bytes of output", r.exit, r.elapsed, r.output.Len())
	}
	if r := new(rig).run(t, "panic"); r.exit == nil || !strings.HasPrefix(r.output.String(), "panic: boom\n") {
		t.Errorf("%v, with the output\n%s", r.exit, &r.output)
	}
}

func TestTheProgramHasAPodsIdentity(t *testing.T) {
	root := t.TempDir()
	token := filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount/token")
	if err := atomicfile.Write(token, []byte("its-own")); err != nil {
		t.Fatal(err)
	}
	(&rig{options: lockstep.Options{Root: root}}).run(t, "identity").expect(t, "operator 4194305 its-own true 1\n")
}

func TestSignalsArrive(t *testing.T) {
	terminate := func(p *lockstep.Process) {
		time.Sleep(time.Hour)
		p.Signal(syscall.SIGTERM)
		time.Sleep(time.Hour)
	}
	(&rig{during: terminate}).run(t, "signal").expect(t, "1h0m0s terminated\n1h0m0s hangup\n1h0m0s hangup\n")

	r := (&rig{during: terminate}).run(t, "tick")
	exit, ok := errors.AsType[*exec.ExitError](r.exit)
	if !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("a program with no handler ended with %v", r.exit)
	}
}

func TestACertificateOfTheRealDateIsValid(t *testing.T) {
	simulated := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		from  time.Time
		valid bool
	}{
		"issued today":              {time.Now(), true},
		"issued in the run":         {simulated, true},
		"for later in the run":      {simulated.Add(time.Hour), false},
		"expired before it started": {simulated.AddDate(0, -2, 0), false},
	} {
		public, private, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{NotBefore: c.from, NotAfter: c.from.AddDate(0, 1, 0)}
		der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		if err != nil {
			t.Fatal(err)
		}
		encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
		r := &rig{env: []string{"CERTIFICATE=" + string(encoded)}}
		if r.run(t, "certificate"); r.exit != nil || (r.output.String() == "<nil>\n") != c.valid {
			t.Errorf("%s: %s", name, &r.output)
		}
	}
}

func TestAStuckProgramIsFreedAndMarked(t *testing.T) {
	for _, habit := range []string{"spin-on-flag", "spin-on-clock", "block"} {
		r := (&rig{options: lockstep.Options{Patience: 50 * time.Millisecond}}).run(t, habit)
		if r.exit != nil || !slices.Equal(r.disturbances, []lockstep.Disturbance{lockstep.Stuck}) ||
			r.elapsed < time.Hour {
			t.Errorf("%s: exit %v after %s, disturbances %v\n%s", habit, r.exit, r.elapsed, r.disturbances, &r.output)
		}
	}
}

// If the clock ran away, the program's own timeout of a minute would end the child.
func TestTheClockWaitsForAChildProcess(t *testing.T) {
	r := (&rig{env: []string{"PATH=" + os.Getenv("PATH")}}).run(t, "child")
	if r.output.String() != "1000000 <nil>\n" ||
		!slices.Equal(r.disturbances, []lockstep.Disturbance{lockstep.ChildProcess}) {
		t.Errorf("disturbances %v, and the output\n%s", r.disturbances, &r.output)
	}
}

func TestAHangIsAnErrorWithStacks(t *testing.T) {
	r := (&rig{options: lockstep.Options{Timeout: time.Second}}).run(t, "hang")
	if !errors.Is(r.exit, lockstep.ErrHung) || !strings.Contains(r.output.String(), "main.spinForEver") {
		t.Errorf("%v, with the output\n%s", r.exit, &r.output)
	}
}

func TestEndlessInstantRequestsLetTimePass(t *testing.T) {
	new(rig).run(t, "chatter").expect(t, "")
}

func TestAProgramCleansUpAfterAHarnessThatDies(t *testing.T) {
	root := t.TempDir()
	theirs, ours, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer theirs.Close()
	ours.Close()
	cmd := exec.CommandContext(t.Context(), habits(t), "tick")
	cmd.Env = []string{overlay.Variable + "=946684800000000000,1,10000000000", overlay.RootVariable + "=" + root}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	exit := cmd.Run()
	if _, err := os.Stat(root); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the program ended with %v, and its folder is still there", exit)
	}
}
