//go:build !linux

package network

import "net/netip"

func socketAt(_, _ netip.AddrPort) (_ Socket, known bool) { return Socket{}, false }
