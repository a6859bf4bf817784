package play

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"syscall"

	"github.com/seatrial/seatrial/conformance/internal/network"
)

// listenFor opens the addresses of pods and Services to one life of a process, which does not ask its proxy for loopback.
func (p *player) listenFor(l *life) {
	if l.site.Listen == nil {
		return
	}
	if l.listeners == nil {
		o := others{p, l.connection}
		l.listeners = &network.Listeners{
			Listen: l.site.Listen, Failed: p.cannotListen,
			Serve: func(at netip.AddrPort, conn net.Conn) { o.serve(o.route(at.Addr().String(), int(at.Port())), conn) },
		}
	}
	l.listeners.Keep(slices.DeleteFunc(p.access.router.Endpoints(p.Target.Members.Ports()), func(at netip.AddrPort) bool {
		return !p.Target.Operator.InCluster && !at.Addr().IsLoopback() || slices.Contains(p.access.lostPorts, at.Port())
	}))
}

func (p *player) cannotListen(at netip.AddrPort, err error) {
	if errors.Is(err, net.ErrClosed) {
		return // the operator has just ended
	}
	// The port may be the operator's own, and must then be free for its next life too.
	p.access.lostPorts = append(p.access.lostPorts, at.Port())
	switch {
	case !slices.Contains(p.Target.Members.Ports(), int(at.Port())):
	case errors.Is(err, syscall.EADDRINUSE):
		p.fail(fmt.Errorf("members cannot answer at port %d, which is taken: if by the operator, give it ${PORT} for its own server; "+
			"if by another program, set operator.inCluster (%w)", at.Port(), err))
	default:
		// On macOS that is every pod's address, and an operator that calls members by name does without.
		p.access.unreachable = fmt.Errorf("members could not be called at their addresses, only by name: %w", err)
	}
}
