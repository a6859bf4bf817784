package serve

import (
	"context"
	"fmt"
	"net"
)

// dialWebhook connects only to this machine. No pod runs behind a Service, and a manifest that was written for
// another cluster must not make the server send objects to that cluster's hosts.
func dialWebhook(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("seatrial serve calls webhooks only on loopback, not at %s: "+
			"give the webhook a clientConfig.url such as https://127.0.0.1:9443/validate", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
