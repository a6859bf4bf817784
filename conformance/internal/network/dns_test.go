package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
)

// crowd has that many records for the name db.test.
type crowd int

func (c crowd) Lookup(string) []netip.Addr { return nil }

func (c crowd) LookupSRV(name string) (records []net.SRV) {
	for i := 0; name == "_sql._tcp.db.test" && i < int(c); i++ {
		records = append(records, net.SRV{Target: fmt.Sprintf("db-%d.db.ns.svc.cluster.local.", i), Port: 5432})
	}
	return records
}

func TestAResolverGetsEverySRVRecord(t *testing.T) {
	for _, n := range []crowd{0, 3, 500} {
		g := NewWithT(t)
		packets, err := net.ListenPacket("udp", "127.0.0.1:0")
		g.Expect(err).NotTo(HaveOccurred())
		streams, err := net.Listen("tcp", "127.0.0.1:0")
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { packets.Close(); streams.Close() })
		go ServeDNS(packets, n)
		go ServeDNSStreams(streams, n)
		resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			at := map[string]net.Addr{"udp": packets.LocalAddr(), "tcp": streams.Addr()}[network]
			return new(net.Dialer).DialContext(ctx, network, at.String())
		}}
		_, records, err := resolver.LookupSRV(t.Context(), "sql", "tcp", "db.test.")
		g.Expect(records).To(HaveLen(int(n)))
		g.Expect(err != nil).To(Equal(n == 0), "%v", err)
	}
}
