package serve

import (
	"net"
	"strings"
	"testing"
)

func TestOnlyAWebhookOnLoopbackIsCalled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := dialWebhook(t.Context(), "tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	// No dialer knows this network, so nothing is sent even if the check is broken.
	if _, err := dialWebhook(t.Context(), "none", "hooks.system.svc:443"); !strings.Contains(err.Error(),
		"only on loopback") {
		t.Errorf("got %v", err)
	}
}
