package network

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/fakes/proxy"
)

func TestServeHTTP(t *testing.T) {
	// Releases of Go differ in whether they answer a line that a timeout cuts short.
	const anything = "*"
	for name, c := range map[string]struct {
		says    string
		timeout time.Duration
		isHTTP  bool
		hears   string
	}{
		"a request":             {"POST /a HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\nhi", 0, true, "/a hi"},
		"one that fails":        {"GET /fail HTTP/1.1\r\nHost: x\r\n\r\n", 0, true, ""},
		"a body cut short":      {"POST /a HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", 0, true, ""},
		"half a line":           {"PING", time.Second, false, anything},
		"a binary protocol":     {"\x16\x03\x01", 0, false, ""},
		"another text protocol": {"PING\r\n", 0, false, "400 Bad Request"},
		"waiting for a word":    {"", time.Second, false, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, server := Pipe()
			defer client.Close()
			fmt.Fprint(client, c.says)
			isHTTP := ServeHTTP(server, c.timeout, func(request *http.Request) (*http.Response, error) {
				if request.URL.Path == "/fail" {
					return nil, errors.New("down")
				}
				body, err := io.ReadAll(request.Body)
				return proxy.Respond(request, http.StatusOK, fmt.Appendf(nil, "%s %s", request.URL.Path, body)), err
			})
			server.Close()
			answer, _ := io.ReadAll(client)
			if _, body, _ := strings.Cut(string(answer), "\r\n\r\n"); isHTTP != c.isHTTP ||
				body != c.hears && c.hears != anything {
				t.Errorf("%s: got %v and %q", name, isHTTP, answer)
			}
		})
	}
}

func TestAnAddressThatGoesTakesItsConnectionsAlong(t *testing.T) {
	here, absent := netip.MustParseAddrPort("127.1.0.1:1"), netip.MustParseAddrPort("127.1.0.2:1")
	var listener net.Listener
	var failed []netip.AddrPort
	l := Listeners{
		Listen: func(address string) (_ net.Listener, err error) {
			if address != here.String() || listener != nil {
				return nil, errors.New("taken")
			}
			listener, err = proxy.Listen("127.0.0.1:0")
			return listener, err
		},
		Serve:  func(at netip.AddrPort, conn net.Conn) { fmt.Fprint(conn, at); _, _ = io.Copy(io.Discard, conn) },
		Failed: func(at netip.AddrPort, _ error) { failed = append(failed, at) },
	}
	l.Keep([]netip.AddrPort{here})
	l.Keep([]netip.AddrPort{here, absent})
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	greeting := make([]byte, len(here.String()))
	_, _ = io.ReadFull(conn, greeting)
	l.Keep(nil)
	_, readErr := conn.Read(greeting)
	_, acceptErr := listener.Accept()
	if string(greeting) != here.String() || readErr == nil || !errors.Is(acceptErr, net.ErrClosed) || len(failed) != 1 ||
		failed[0] != absent {
		t.Errorf("got %q, %v, %v, and failures at %v", greeting, readErr, acceptErr, failed)
	}
}
