package controlplane

import (
	"fmt"
	"runtime"
	"strconv"
	"syscall"
)

const loopback = "127.0.0.1"

// port is a loopback port set aside for a server that is not listening yet, or is restarting.
type port struct {
	number int
	socket int // -1 once released
}

// reservePort binds a free port without listening. Linux then gives it to
// nobody who asks for any port, yet lets our server listen on it. Other systems
// would refuse the server too, so there the port is only known to have been free.
func reservePort() (*port, error) {
	syscall.ForkLock.RLock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(socket)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, fmt.Errorf("opening a socket: %w", err)
	}
	p := &port{socket: socket}
	if err := p.bind(); err != nil {
		p.release()
		return nil, fmt.Errorf("finding a free port on %s: %w", loopback, err)
	}
	if runtime.GOOS != "linux" {
		p.release()
	}
	return p, nil
}

func (p *port) bind() error {
	if err := syscall.Bind(p.socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return err
	}
	address, err := syscall.Getsockname(p.socket)
	if err != nil {
		return err
	}
	p.number = address.(*syscall.SockaddrInet4).Port //nolint:forcetypeassert // the socket is AF_INET
	return syscall.SetsockoptInt(p.socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
}

func (p *port) release() {
	if p.socket >= 0 {
		_ = syscall.Close(p.socket)
		p.socket = -1
	}
}

func (p *port) String() string { return strconv.Itoa(p.number) }
