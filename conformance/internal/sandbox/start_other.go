//go:build !linux

package sandbox

import (
	"errors"
	"io"
	"net"
	"runtime"

	"github.com/seatrial/seatrial/internal/child"
)

func startShim(io.Writer) (*child.Process, *net.UnixConn, error) {
	return nil, nil, errors.New("it needs Linux's namespaces, and this is " + runtime.GOOS +
		"; run seatrial in a Linux virtual machine")
}
