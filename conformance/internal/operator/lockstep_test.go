package operator

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/sim/engine"
)

// virtualRun stands in for the supervisor. Its servers know one member, db-0, and one remote cluster.
type virtualRun struct {
	engine      *engine.Engine
	driver      *Lockstep
	certificate *proxy.Certificate
	site        Site
	panics, srv []string
	failure     error
}

// live starts the operator, and stops it when it exits or during returns. It returns the log.
func (r *virtualRun) live(t *testing.T, during func() error) string {
	t.Helper()
	log, over := &Log{}, false
	stop, err := r.driver.Start(StartOptions{
		Namespace: "run-1", API: r, Members: r, WebhookCertificate: r.certificate, Log: log,
		Placed:   func(site Site) { r.site = site },
		Panicked: func(message string) { r.panics = append(r.panics, message) },
		Exited:   func(error) { over = true },
		Fail:     func(err error) { r.failure, over = err, true },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if during != nil {
		err = r.engine.Aside(during)
	} else if over, _ = r.engine.Run(t.Context(), time.Now().Add(2*time.Hour), func() bool { return over }); !over {
		err = errors.New("the operator did not exit")
	}
	if err != nil {
		t.Errorf("%v\n%s", err, log.Bytes())
	}
	return string(log.Bytes())
}

func (r *virtualRun) RoundTrip(request *http.Request) (*http.Response, error) {
	theirs, ours := net.Pipe()
	switch {
	case request.URL.Path == "/run-1/watch":
		go func() {
			defer ours.Close()
			for _, event := range []string{"added", "deleted"} {
				time.Sleep(time.Minute)
				fmt.Fprintln(ours, event)
			}
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: theirs, ContentLength: -1}, nil
	case request.URL.Path == "/exec":
		go echoLine(ours)
		return &http.Response{
			StatusCode: http.StatusSwitchingProtocols, Header: request.Header, Body: theirs, ProtoMajor: 1, ProtoMinor: 1,
		}, nil
	case request.URL.Hostname() == "db-9":
		return nil, errors.New("no member is there")
	}
	return proxy.Respond(request, http.StatusOK, []byte(request.URL.String())), nil
}

func (r *virtualRun) Lookup(string) []netip.Addr {
	return []netip.Addr{netip.MustParseAddr("127.1.0.1")}
}

func (r *virtualRun) LookupSRV(name string) []net.SRV {
	r.srv = append(r.srv, name)
	return []net.SRV{{Target: "db-0.db.run-1.svc.", Port: 6379}, {Target: "db-1.db.run-1.svc.", Port: 6380}}
}

func (r *virtualRun) Dial(_ context.Context, _, address string) (net.Conn, error) {
	if address != "127.1.0.1:6379" {
		return nil, errors.New("nothing is there")
	}
	theirs, ours := net.Pipe()
	go echoLine(ours)
	return theirs, nil
}

func echoLine(conn net.Conn) {
	defer conn.Close()
	line, _ := bufio.NewReader(conn).ReadString('\n')
	time.Sleep(time.Second)
	_, _ = io.WriteString(conn, "got "+line)
}

func TestLockstep(t *testing.T) {
	program := filepath.Join(t.TempDir(), "habits")
	options := lockstep.BuildOptions{
		Dir: "../../../internal/lockstep/testdata/habits", Args: []string{"-ldflags=-s -w", "-o", program},
		Stderr: t.Output(),
	}
	if err := lockstep.Build(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	virtually := func(name string, spec target.Operator, test func(*testing.T, *virtualRun)) {
		spec.Command = append([]string{program, name}, spec.Command...)
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e := engine.Virtual(1)
				test(t, &virtualRun{engine: e, driver: NewLockstep(spec, e, 1)})
			})
		})
	}
	logs := func(want string) func(*testing.T, *virtualRun) {
		return func(t *testing.T, r *virtualRun) {
			if got := r.live(t, nil); got != want || r.failure != nil {
				t.Errorf("the failure is %v, and the log\n%s\nwant\n%s", r.failure, got, want)
			}
		}
	}

	virtually("in-cluster", target.Operator{InCluster: true}, logs("0s watching\n1m0s added\n2m0s deleted\n"))
	virtually("upgrade", target.Operator{}, logs("got hello\n"))
	virtually("members", target.Operator{}, logs("200 http://db-0:8080/by-proxy\n502 \n"+
		"200 http://db.remote.invalid/direct\n"+
		"got ping\ndial tcp 127.1.0.1:1: connect: connection refused\n"))
	virtually("panic", target.Operator{}, func(t *testing.T, r *virtualRun) {
		if r.live(t, nil); !slices.Equal(r.panics, []string{"boom"}) {
			t.Errorf("the panics are %q", r.panics)
		}
	})
	virtually("hang", target.Operator{}, func(t *testing.T, r *virtualRun) {
		r.driver.turnLimit = time.Second
		log := r.live(t, nil)
		if !errors.Is(r.failure, lockstep.ErrHung) || !strings.Contains(log, "main.spinForEver") || len(r.panics) > 0 {
			t.Errorf("the failure is %v, the panics are %q, and the log is\n%s", r.failure, r.panics, log)
		}
	})
	virtually("srv", target.Operator{}, func(t *testing.T, r *virtualRun) {
		if log := r.live(t, nil); log != "db-0.db.run-1.svc. 6379\ndb-1.db.run-1.svc. 6380\n" ||
			!slices.Equal(r.srv, []string{"_db._tcp.db.run-1.svc"}) {
			t.Errorf("it asked for %q, and logged %q", r.srv, log)
		}
	})
	ports := []string{"${PORT}", "${PORT0}", "${WEBHOOK_PORT}"}
	virtually("webhooks", target.Operator{Command: ports}, func(t *testing.T, r *virtualRun) {
		certificate, err := proxy.Certify()
		if err != nil {
			t.Fatal(err)
		}
		r.certificate = &certificate
		first, second := r.live(t, r.greetWebhooks), r.live(t, r.greetWebhooks)
		if !strings.HasPrefix(first, "[31001 31010 9443]") || first == second ||
			!slices.Equal(r.panics, []string{"recovered", "recovered"}) {
			t.Errorf("the panics are %q, and two starts logged\n%s%s", r.panics, first, second)
		}
	})
	var heaps []string
	for _, folder := range []string{"", "/" + strings.Repeat("long", 100)} {
		t.Setenv("PATH", filepath.Dir(program)+folder)
		t.Setenv("LD_LIBRARY_PATH", folder)
		t.Setenv("LC_ALL", folder)
		virtually("heap", target.Operator{}, func(t *testing.T, r *virtualRun) { heaps = append(heaps, r.live(t, nil)) })
	}
	if heaps[0] != heaps[1] {
		t.Errorf("the user's environment moves the heap: %q", heaps)
	}
	t.Setenv("PATH", filepath.Dir(program))
	virtually("find", target.Operator{Command: []string{"habits"}}, logs(program+" <nil>\n"))
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	if ok, err := IsLockstep(target.Operator{Command: []string{program, "${PORT}"}}); !ok {
		t.Errorf("the program is not recognised: %v", err)
	}
}

func (r *virtualRun) greetWebhooks() error {
	time.Sleep(time.Second)
	conn, err := r.site.Webhooks()
	if err != nil {
		return err
	}
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	config.RootCAs.AppendCertsFromPEM(r.certificate.Authority)
	return tls.Client(conn, config).Handshake()
}
