package operator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
)

// TestMain doubles as an operator.
func TestMain(m *testing.M) {
	switch os.Getenv("TEST_OPERATOR") {
	case "":
		os.Exit(m.Run())
	case "panic":
		panic("boom")
	case "fatal":
		new(sync.Mutex).Unlock()
	case "signalled":
		exitOn(syscall.Kill(os.Getpid(), syscall.SIGABRT))
		time.Sleep(time.Minute)
	case "member":
		exitOn(callMember())
	case "call":
		exitOn(callBoth())
	case "pod":
		exitOn(actAsPod())
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func callBoth() error {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	for _, call := range []func() (*http.Response, error){
		func() (*http.Response, error) { return client.Get(config.Host + "/version") },
		func() (*http.Response, error) { return http.Get("http://db-0.invalid/shards") },
	} {
		response, err := call()
		if err != nil {
			return err
		}
		response.Body.Close()
	}
	return nil
}

// witness is the harness's side of one life.
type witness struct {
	log                 Log
	secrets             []string
	site                Site
	panics, api, others chan string
	exit                chan error
}

type spy chan string

func (s spy) RoundTrip(request *http.Request) (*http.Response, error) {
	s <- request.URL.Path
	return proxy.Respond(request, http.StatusOK, nil), nil
}

func (spy) Dial(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }
func (spy) Lookup(name string) []netip.Addr                        { return lookup(name) }
func (spy) LookupSRV(string) []net.SRV                             { return nil }

func function(spec target.Operator, run func(context.Context, Env) error) Driver {
	return Function{spec, run}
}

func drain(c chan string) string {
	var all []string
	for len(c) > 0 {
		all = append(all, <-c)
	}
	return strings.Join(all, "|")
}

func start(t *testing.T, driver Driver) (w *witness, stop func()) {
	t.Helper()
	w = &witness{panics: make(chan string, 8), api: make(chan string, 8), others: make(chan string, 8),
		exit: make(chan error, 1)}
	stop, err := driver.Start(StartOptions{
		Namespace: "mine", NodeName: "node", API: spy(w.api), Members: spy(w.others), Log: &w.log,
		Clock:    func() time.Duration { return 0 },
		Placed:   func(site Site) { w.site = site },
		Secret:   func(secret string) { w.secrets = append(w.secrets, secret) },
		Panicked: func(message string) { w.panics <- message },
		Exited:   func(err error) { w.exit <- err },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return w, stop
}

func shell(script string, env map[string]string) Driver {
	return Process{target.Operator{Command: []string{"sh", "-c", script}, Env: env}}
}

func self(role string) Driver {
	return Process{target.Operator{Command: []string{os.Args[0]}, Env: map[string]string{"TEST_OPERATOR": role}}}
}

// withACluster gives the user every way to a cluster of their own, each with "users-own" in it.
func withACluster(t *testing.T) (names []string) {
	t.Helper()
	home := t.TempDir()
	if err := errors.Join(os.Mkdir(home+"/.kube", 0o700),
		os.WriteFile(home+"/.kube/config", []byte("users-own"), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("LC_HARMLESS", "kept")
	names = []string{"KUBECONFIG", "USE_EXISTING_CLUSTER", "KUBERNETES_SERVICE_HOST", "KUBERNETES_MASTER",
		"http_proxy", "NO_PROXY"}
	names = append(names, "AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "PYTHON_TOKEN")
	for _, name := range names {
		t.Setenv(name, "users-own")
	}
	t.Setenv("GOPROXY", "https://me:users-own@proxy.invalid")
	t.Setenv("HTTPS_PROXY", "me:users-own@proxy.invalid:3128")
	return append(names, "GOPROXY", "HTTPS_PROXY")
}

func TestAProcessCannotSeeTheUsersCluster(t *testing.T) {
	withACluster(t)
	w, stop := start(t, shell(`echo "$KUBECONFIG"; env; cat ~/.kube/config`, nil))
	err, output := <-w.exit, string(w.log.Bytes())
	if err != nil || strings.Contains(output, "users-own") || !strings.Contains(output, "HARMLESS=kept") ||
		!strings.Contains(output, "namespace: mine") {
		t.Errorf("got %v; the user's cluster is visible: %v", err, strings.Contains(output, "users-own"))
	}
	if len(w.secrets) != 2 || !strings.Contains(output, "token: "+w.secrets[0]) ||
		!strings.Contains(output, w.secrets[1]+"@127.0.0.1") {
		t.Error("its two credentials were not both reported")
	}
	stop()
	kubeconfig, _, _ := strings.Cut(output, "\n")
	if _, err := os.Stat(filepath.Dir(filepath.Dir(kubeconfig))); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its home remains: %v", err)
	}
}

func TestAFunctionCannotSeeTheUsersCluster(t *testing.T) {
	names := append(withACluster(t), "LC_HARMLESS", "WATCH")
	var got string
	w, _ := start(t, function(target.Operator{Env: map[string]string{"WATCH": "-${NAMESPACE}"}},
		func(_ context.Context, env Env) error {
			for _, name := range names {
				got += env.Getenv(name)
			}
			return nil
		}))
	if err := <-w.exit; err != nil || got != "kept-mine" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAProcessReachesTheAPIAndMembers(t *testing.T) {
	w, _ := start(t, self("call"))
	if err, api, others := <-w.exit, drain(w.api), drain(w.others); err != nil || api != "/version" ||
		others != "/shards" {
		t.Errorf("got %v after requests for %q and %q%s", err, api, others, w.log.Tail())
	}
}

func TestRunValues(t *testing.T) {
	w, _ := start(t, shell(`echo ${NAMESPACE} ${NODE_NAME} ${PORT} $SAME ${PORT1}`, map[string]string{"SAME": "${PORT}"}))
	err, got := <-w.exit, strings.Fields(string(w.log.Bytes()))
	if err != nil || len(got) != 5 || !slices.Equal(got[:2], []string{"mine", "node"}) ||
		got[2] != got[3] || got[2] == got[4] {
		t.Fatalf("got %q, %v", got, err)
	}
	for _, port := range got[3:] {
		if number, err := net.LookupPort("tcp", port); number == 0 {
			t.Errorf("%q is no port: %v", port, err)
		}
	}
}

func TestWhichEndsArePanics(t *testing.T) {
	t.Setenv("GOTRACEBACK", "none")
	returning := func(run func() error) Driver {
		return function(target.Operator{}, func(context.Context, Env) error { return run() })
	}
	for name, c := range map[string]struct {
		driver Driver
		panics string
		fails  bool
	}{
		"a panic":                {self("panic"), "boom", true},
		"a fatal error":          {self("fatal"), "sync: unlock of unlocked mutex", true},
		"only their words":       {shell(`echo "panic: no"; echo "fatal error: no config" >&2`, nil), "", false},
		"a failure":              {shell(`echo "fatal error: no config"; exit 1`, nil), "", true},
		"a function that panics": {returning(func() error { panic("boom") }), "boom", true},
		"a function that fails":  {returning(func() error { return errors.New("panic: no") }), "", true},
	} {
		w, _ := start(t, c.driver)
		if err, panics := <-w.exit, drain(w.panics); panics != c.panics || (err != nil) != c.fails {
			t.Errorf("%s: got %v with panics %q%s", name, err, panics, w.log.Tail())
		}
	}
}

func TestStopKillsAProcess(t *testing.T) {
	w, stop := start(t, shell("trap '' TERM; sleep 60", nil))
	stop()
	if err := <-w.exit; err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v", err)
	}
}

func TestStopWaitsForAFunctionButNotForEver(t *testing.T) {
	for _, lingers := range []time.Duration{time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			w, stop := start(t, function(target.Operator{}, func(ctx context.Context, _ Env) error {
				<-ctx.Done()
				time.Sleep(lingers)
				return nil
			}))
			began := time.Now()
			stop()
			if waited := time.Since(began); waited != min(lingers, stopWithin) {
				t.Errorf("waited %s for one that lingers for %s", waited, lingers)
			}
			<-w.exit
		})
	}
}

func TestAStartThatFailsSaysWhyAndLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for want, command := range map[string][]string{
		"no operator.command":        nil,
		"no such file":               {temp + "/none"},
		"${NOT_SET_HERE} is not set": {"sh", "${NOT_SET_HERE}"},
	} {
		_, err := Process{target.Operator{Command: command}}.Start(StartOptions{Secret: func(string) {},
			Placed: func(Site) {}})
		if left, _ := os.ReadDir(temp); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and left %v, want %q", err, left, want)
		}
	}
}
