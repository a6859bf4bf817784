package lockstep_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/lockstep"
)

func TestAConnectionIsATCPConn(t *testing.T) {
	new(rig).run(t, "tcp").expect(t, "127.1.2.3:7 <nil> <nil>\n1m0s true <nil>\n1m0s <nil> 1048579 <nil>\n")
}

func TestTheHarnessAnswersLookUps(t *testing.T) {
	for _, resolver := range []string{"go", "cgo"} {
		r := &rig{env: []string{"GODEBUG=netdns=" + resolver}}
		r.run(t, "look-up").expect(t, "[127.1.2.3] [127.0.0.1] [127.0.0.1/8]\ntrue\ntrue\n")
	}
}

func TestAListenerTakesNoPortAndCanBeDialled(t *testing.T) {
	taken := listen(t, "tcp", "127.0.0.1:0").Addr().String()
	port := netip.MustParseAddrPort(taken).Port()
	var answer []byte
	var err, elsewhere error
	r := &rig{env: []string{"ADDRESS=" + taken}, during: func(p *lockstep.Process) {
		time.Sleep(time.Minute)
		_, elsewhere = p.Dial(context.Background(), 1)
		dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return p.Dial(ctx, port) }
		client := http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
		var response *http.Response
		if response, err = client.Get("http://operator"); err == nil {
			defer response.Body.Close()
			answer, err = io.ReadAll(response.Body)
		}
	}}
	r.run(t, "serve").expect(t, "true\n5s\n")
	if string(answer) != "1m5s" || err != nil || !errors.Is(elsewhere, syscall.ECONNREFUSED) {
		t.Errorf("the answer is %q, %v; at another port, %v", answer, err, elsewhere)
	}
}

func TestNothingReachesTheRealNetwork(t *testing.T) {
	habits(t)
	tcp, unix := listen(t, "tcp", "127.0.0.1:0"), listen(t, "unix", filepath.Join(binaries, "socket"))
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	r := &rig{env: []string{
		"tcp=" + tcp.Addr().String(), "unix=" + unix.Addr().String(), "udp=" + udp.LocalAddr().String(),
	}}
	r.run(t, "escape").expect(t, "tcp true\nunix true\nudp true\nudp true <nil>\n1h0m0s true\n")

	_ = udp.SetDeadline(time.Now().Add(20 * time.Millisecond))
	if _, _, err := udp.ReadFrom(make([]byte, 16)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a datagram arrived: %v", err)
	}
}

func listen(t *testing.T, network, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}
