package sandbox

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/seatrial/seatrial/internal/child"
)

// shimName is the name under which this program is the shim.
const shimName = "seatrial-sandbox"

func startShim(output io.Writer) (*child.Process, *net.UnixConn, error) {
	outside, err := namespaces()
	if err != nil {
		return nil, nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "harness")
	defer theirs.Close()
	ours, err := unixConn(uintptr(pair[0]))
	if err != nil {
		return nil, nil, err
	}
	// This path holds even if the file has been replaced or removed, as "go run" and "go test" do.
	cmd := exec.Command("/proc/self/exe")
	cmd.Args, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = []string{shimName, outside[0], outside[1]}, output,
		output, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWNET}
	if attributes := cmd.SysProcAttr; os.Geteuid() != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	process, err := child.Start(cmd)
	if err != nil {
		ours.Close()
		return nil, nil, explain(err)
	}
	return process, ours, nil
}

// unixConn takes over a descriptor.
func unixConn(descriptor uintptr) (*net.UnixConn, error) {
	file := os.NewFile(descriptor, "sandbox")
	defer file.Close()
	conn, err := net.FileConn(file)
	if unix, ok := conn.(*net.UnixConn); ok {
		return unix, nil
	}
	return nil, errors.Join(errors.New("no Unix socket was passed"), err)
}

// namespaces names the mount and network namespaces of the calling thread.
func namespaces() (names [2]string, err error) {
	for i, kind := range []string{"mnt", "net"} {
		if names[i], err = os.Readlink("/proc/thread-self/ns/" + kind); err != nil {
			break
		}
	}
	return names, err
}
