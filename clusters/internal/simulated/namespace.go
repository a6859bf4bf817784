package simulated

import (
	"errors"
	"net"
	"net/netip"
	"syscall"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/internal/kube"
)

const (
	// markPort is bound, at an address that no pod gets, to tell other runs and other processes that a block is in use.
	markPort = 17000
	// maxDraws ends the search if some program holds that port at every address.
	maxDraws = 8
)

// nameFor names a run's namespace. Pod addresses follow from it, and runs in real time share this machine's loopback.
func nameFor(run clusters.Run) (namespace string, release func()) {
	if run.Engine.IsVirtual() {
		return clusters.NamespacePrefix + "sim", func() {}
	}
	return reserve(func() string { return clusters.NamespacePrefix + rand.String(8) })
}

// reserve draws names until it has one whose first block of pod addresses is free.
func reserve(draw func() string) (namespace string, release func()) {
	for range maxDraws {
		namespace = draw()
		at := netip.AddrPortFrom(kube.BlockAddress(namespace, 0, kube.BlockHosts+1), markPort)
		mark, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(at))
		if err == nil {
			return namespace, func() { mark.Close() }
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			break // macOS has no such address, and so nothing to share
		}
	}
	return namespace, func() {}
}
