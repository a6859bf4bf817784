package net

// In virtual time a socket is a netFD whose work is done by the driver. So a program gets the usual types, such as
// *TCPConn, by every way of asking. Its descriptor is never bound or connected, and only takes socket options.

import (
	"context"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// LockstepNetwork is set by the driver. Before that, the network is down.
var LockstepNetwork interface {
	Dial(ctx context.Context, to netip.AddrPort) (Conn, error)
	Listen(at netip.AddrPort) (Listener, error)
	Lookup(ctx context.Context, name string) ([]netip.Addr, error)
	LookupSRV(ctx context.Context, name string) ([]*SRV, error)
}

type lockstepConn interface {
	Conn
	CloseRead() error
	CloseWrite() error
}

type lockstepListener interface {
	Listener
	SetDeadline(time.Time) error
}

// lockstepFD has at most one of the two.
type lockstepFD struct {
	conn     lockstepConn
	listener lockstepListener
}

type lockstepControl = func(context.Context, string, string, syscall.RawConn) error

// lockstepUnixPaths are where the program itself listens. It reaches no other Unix socket.
var lockstepUnixPaths sync.Map

func lockstepOn() bool { return runtime.Lockstep() }

// lockstepSocket returns nothing if the kernel may make the socket.
func lockstepSocket(
	ctx context.Context, network string, family, sotype int, laddr, raddr sockaddr, control lockstepControl,
) (*netFD, error) {
	switch {
	case !runtime.Lockstep():
		return nil, nil
	case family == syscall.AF_UNIX && raddr == nil:
		if laddr != nil {
			lockstepUnixPaths.Store(laddr.String(), true)
		}
		return nil, nil
	case family == syscall.AF_UNIX:
		if _, own := lockstepUnixPaths.Load(raddr.String()); own {
			return nil, nil
		}
		return nil, os.NewSyscallError("connect", syscall.ENOENT)
	case sotype != syscall.SOCK_STREAM:
		return lockstepDatagrams(network, family, sotype, laddr, raddr)
	case LockstepNetwork == nil:
		return nil, os.NewSyscallError("socket", syscall.ENETDOWN)
	}
	fd, err := lockstepNewFD(network)
	if err != nil {
		return nil, err
	}
	if err := fd.lockstepOpen(ctx, laddr, raddr, control); err != nil {
		fd.Close()
		return nil, err
	}
	return fd, nil
}

func lockstepNewFD(network string) (*netFD, error) {
	s, err := sysSocket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	return lockstepWrap(s, syscall.AF_INET, syscall.SOCK_STREAM, network), nil
}

func lockstepWrap(s, family, sotype int, network string) *netFD {
	fd := &netFD{family: family, sotype: sotype, net: network}
	fd.pfd.Sysfd = s
	return fd
}

func (fd *netFD) lockstepOpen(ctx context.Context, laddr, raddr sockaddr, control lockstepControl) error {
	remote, _ := raddr.(*TCPAddr)
	address := remote
	if remote == nil {
		address, _ = laddr.(*TCPAddr)
	}
	if control != nil {
		if err := control(ctx, fd.ctrlNetwork(), address.String(), newRawConn(fd)); err != nil {
			return err
		}
	}
	at := address.AddrPort()
	if at = netip.AddrPortFrom(at.Addr().Unmap(), at.Port()); !at.Addr().IsValid() {
		at = netip.AddrPortFrom(netip.IPv4Unspecified(), at.Port())
	}
	if remote == nil {
		listener, err := LockstepNetwork.Listen(at)
		if err != nil {
			return err
		}
		fd.virtual.listener = listener.(lockstepListener)
		fd.setAddr(listener.Addr(), nil)
		return nil
	}
	conn, err := LockstepNetwork.Dial(ctx, at)
	if err != nil {
		return mapErr(err)
	}
	fd.lockstepConnect(conn)
	return nil
}

func (fd *netFD) lockstepConnect(conn Conn) {
	fd.virtual.conn, fd.isConnected = conn.(lockstepConn), true
	fd.setAddr(conn.LocalAddr(), conn.RemoteAddr())
}

func (fd *netFD) lockstepAccept() (*netFD, error) {
	conn, err := fd.virtual.listener.Accept()
	if err != nil {
		return nil, err
	}
	accepted, err := lockstepNewFD(fd.net)
	if err != nil {
		conn.Close()
		return nil, err
	}
	accepted.lockstepConnect(conn)
	return accepted, nil
}

// lockstepDatagrams stands a Unix socket with no address in for UDP or raw IP. Nothing arrives, and every send fails.
func lockstepDatagrams(network string, family, sotype int, laddr, raddr sockaddr) (*netFD, error) {
	s, err := sysSocket(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return nil, err
	}
	fd := lockstepWrap(s, family, sotype, network)
	if err := fd.init(); err != nil {
		fd.Close()
		return nil, err
	}
	local := &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 32767}
	if udp, _ := laddr.(*UDPAddr); udp != nil && udp.Port != 0 {
		local.Port = udp.Port
	}
	fd.isConnected = raddr != nil
	fd.setAddr(fd.addrFunc()(local), raddr)
	return fd, nil
}

func (v *lockstepFD) close() {
	if v.conn != nil {
		v.conn.Close()
	}
	if v.listener != nil {
		v.listener.Close()
	}
}

func (v *lockstepFD) shutdown(how int) error {
	if how == syscall.SHUT_RD {
		return v.conn.CloseRead()
	}
	return v.conn.CloseWrite()
}

func (v *lockstepFD) writeBuffers(buffers *Buffers) (int64, error) { return buffers.WriteTo(v.conn) }

// lockstepQuiet is a descriptor that never has anything to read.
var lockstepQuiet = sync.OnceValues(func() (int, error) { return sysSocket(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0) })

// lockstepRawRead serves database clients, which try a raw read to see that an idle connection is still good.
func lockstepRawRead(read func(uintptr) bool) error {
	s, err := lockstepQuiet()
	if err == nil && !read(uintptr(s)) {
		err = os.NewSyscallError("read", syscall.EOPNOTSUPP)
	}
	return err
}

func lockstepLookupIP(ctx context.Context, network, name string) ([]IPAddr, error) {
	var found []netip.Addr
	if LockstepNetwork != nil && ipVersion(network) != '6' {
		var err error
		if found, err = LockstepNetwork.Lookup(ctx, name); err != nil {
			return nil, newDNSError(mapErr(err), name, "")
		}
	}
	if len(found) == 0 {
		return nil, newDNSError(errNoSuchHost, name, "")
	}
	addresses := make([]IPAddr, len(found))
	for i, address := range found {
		addresses[i].IP = address.AsSlice()
	}
	return addresses, nil
}

func lockstepLookupHost(ctx context.Context, name string) (hosts []string, _ error) {
	addresses, err := lockstepLookupIP(ctx, "ip", name)
	for _, address := range addresses {
		hosts = append(hosts, address.String())
	}
	return hosts, err
}

func lockstepLookupSRV(ctx context.Context, service, proto, name string) (_ string, found []*SRV, err error) {
	if service != "" || proto != "" {
		name = "_" + service + "._" + proto + "." + name
	}
	if LockstepNetwork != nil {
		if found, err = LockstepNetwork.LookupSRV(ctx, name); err != nil {
			return "", nil, newDNSError(mapErr(err), name, "")
		}
	}
	if len(found) == 0 {
		return "", nil, newDNSError(errNoSuchHost, name, "")
	}
	return absDomainName(name), found, nil
}

func lockstepInterfaces() []Interface {
	return []Interface{{Index: 1, MTU: 65536, Name: "lo", Flags: FlagUp | FlagLoopback | FlagRunning}}
}

func lockstepInterfaceAddrs() []Addr {
	return []Addr{&IPNet{IP: IPv4(127, 0, 0, 1), Mask: CIDRMask(8, 32)}}
}
