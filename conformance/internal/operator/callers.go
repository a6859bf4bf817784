package operator

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/proxy"
)

// family is the processes of one life of an operator. Members' ports take no credential, and anyone on the machine
// can reach them, so a call counts as the operator's only if one of these holds its socket.
type family struct {
	// mark is an entry of their environment, by which one is known that has left the group. It is set before leader.
	mark string
	// leader is the number of the first process and of its group; 0 until that has started.
	leader atomic.Int64
}

// listen is proxy.Listen for the family alone.
func (f *family) listen(address string) (net.Listener, error) {
	listener, err := proxy.Listen(address)
	if err != nil {
		return nil, err
	}
	return network.Admit(listener, f.holds), nil
}

func (f *family) holds(socket network.Socket) bool {
	leader := int(f.leader.Load())
	if leader == 0 {
		return false
	}
	if hasOpen(leader, socket) {
		return true
	}
	entries, _ := os.ReadDir("/proc") // without it there are none
	var others []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if group, _ := syscall.Getpgid(pid); group != leader {
			others = append(others, pid)
		} else if hasOpen(pid, socket) {
			return true
		}
	}
	return slices.ContainsFunc(others, func(pid int) bool {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // a stranger's may be unreadable
		return bytes.Contains(environment, []byte(f.mark+"\x00")) && hasOpen(pid, socket)
	})
}

func hasOpen(pid int, socket network.Socket) bool {
	dir, want := fmt.Sprintf("/proc/%d/fd/", pid), fmt.Sprintf("socket:[%d]", socket.Inode)
	files, err := os.ReadDir(dir)
	if os.IsPermission(err) {
		// A program with file capabilities hides its files even from its own user.
		return socket.User == os.Geteuid()
	}
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		link, _ := os.Readlink(dir + file.Name()) // the file may have been closed since
		return link == want
	})
}
