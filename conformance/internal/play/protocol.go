package play

import (
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/seatrial/seatrial/fakes/member"
)

func (p *player) checkProtocols() error {
	members := p.Target.Members
	for _, port := range members.Coded {
		if members.Protocols[port] == nil {
			return fmt.Errorf("members.coded lists port %d, so the target runs only from Go code that sets Members.Protocols[%[1]d]", port)
		}
	}
	for port := range members.Protocols {
		if !slices.Contains(members.Coded, port) {
			return fmt.Errorf("the target has a protocol for port %d, which members.coded does not list", port)
		}
	}
	return nil
}

// protocols returns what holds a connection to each coded port. Its calls to the member go via the operator's transport, and so meet its faults.
func (p *player) protocols(via http.RoundTripper) map[int]func(pod string, conn net.Conn) {
	handlers := map[int]func(string, net.Conn){}
	for port, protocol := range p.Target.Members.Protocols {
		handlers[port] = func(pod string, conn net.Conn) {
			defer conn.Close()
			defer func() {
				if value := recover(); value != nil {
					p.fail(fmt.Errorf("the protocol at port %d panicked: %v", port, value))
				}
			}()
			protocol.Serve(p.ctx, conn, member.Handle{Pod: pod, Transport: via})
		}
	}
	return handlers
}
