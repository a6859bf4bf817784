package lockstep_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/internal/lockstep/wire"
	"github.com/seatrial/seatrial/sim/engine"
)

var binaries string

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "seatrial-lockstep-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaries)
	m.Run()
}

// toolchain lets HABITS_GOTOOLCHAIN choose a release of Go for the program, which may be too old for these tests.
func toolchain() []string {
	if release := os.Getenv("HABITS_GOTOOLCHAIN"); release != "" {
		return []string{"GOTOOLCHAIN=" + release}
	}
	return nil
}

func buildAs(name string, flags ...string) (string, error) {
	var output strings.Builder
	path := filepath.Join(binaries, name)
	args := append([]string{"-C", "testdata/habits", "-o", path}, flags...)
	options := lockstep.BuildOptions{Args: args, Env: toolchain(), Stderr: &output}
	if err := lockstep.Build(context.Background(), options); err != nil {
		return "", fmt.Errorf("%w\n%s", err, &output)
	}
	return path, nil
}

var buildHabits = sync.OnceValues(func() (string, error) {
	return buildAs("habits", "-ldflags=-s -w", "-cover=false")
})

func habits(tb testing.TB) string {
	tb.Helper()
	path, err := buildHabits()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// rig is one run of the program, with an engine and a small network.
type rig struct {
	program string
	env     []string
	options lockstep.Options
	// during runs beside the engine. If it is set, the run ends when it returns.
	during func(*lockstep.Process)

	output       strings.Builder
	exit         error
	disturbances []lockstep.Disturbance
	elapsed      time.Duration
}

func (r *rig) run(t *testing.T, habit string) *rig {
	t.Helper()
	if r.program == "" {
		r.program = habits(t)
	}
	if r.options.Root == "" {
		r.options.Root = t.TempDir()
	}
	synctest.Test(t, func(t *testing.T) {
		e, start, over := engine.Virtual(1), time.Now(), false
		web := wire.NewListener(netip.AddrPortFrom(echoAddress, 80))
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			fmt.Fprint(w, request.URL.Path)
		})}
		go server.Serve(web) //nolint:errcheck // it ends with Close
		defer server.Close()

		o := r.options
		o.Output, o.Network, o.Wake = &r.output, echo{web}, e.Wake
		o.Disturbed = func(d lockstep.Disturbance) { r.disturbances = append(r.disturbances, d) }
		o.Exited = func(err error) { r.exit, over = err, true }
		cmd := exec.Command(r.program, habit)
		cmd.Env = append([]string{"TZ=UTC"}, r.env...)
		process, err := lockstep.Start(cmd, o)
		if err != nil {
			t.Fatal(err)
		}
		defer process.Kill()
		defer e.Join(process)()
		if r.during != nil {
			_ = e.Aside(func() error { r.during(process); return nil })
		} else if ended, _ := e.Run(t.Context(), start.Add(100*time.Hour), func() bool { return over }); !ended {
			t.Errorf("the program did not exit, and printed:\n%s", &r.output)
		}
		r.elapsed = time.Since(start)
	})
	return r
}

// expect wants an orderly run with that output.
func (r *rig) expect(t *testing.T, output string) {
	t.Helper()
	if r.output.String() != output || r.exit != nil || len(r.disturbances) > 0 {
		t.Errorf("exit %v, disturbances %v, and the output\n%s\nwant\n%s", r.exit, r.disturbances, &r.output, output)
	}
}

var echoAddress = netip.MustParseAddr("127.1.2.3")

// echo is a network with one host. Its port 80 answers a request with the path, and port 7 sends back what it gets.
type echo struct{ web *wire.Listener }

func (e echo) Connect(_ context.Context, to netip.AddrPort) (func(*wire.Conn), error) {
	switch to {
	case netip.AddrPortFrom(echoAddress, 80):
		return func(conn *wire.Conn) { e.web.Offer(conn) }, nil
	case netip.AddrPortFrom(echoAddress, 7):
		return func(conn *wire.Conn) {
			defer conn.Close()
			_, _ = io.Copy(conn, conn)
		}, nil
	}
	return nil, errors.New("nothing is there")
}

func (echo) LookupSRV(string) []net.SRV { return nil }

func (echo) Lookup(name string) []netip.Addr {
	if name == "echo.test" {
		return []netip.Addr{echoAddress}
	}
	return nil
}
