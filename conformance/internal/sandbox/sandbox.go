// Package sandbox runs a program with a network of its own and a few files of its own, as a pod has. It is no
// barrier against a hostile program, which still sees the machine's other files and its processes.
//
// This program is started again as a shim in new namespaces. The shim opens sockets there and hands them out,
// since a process with threads cannot enter a user namespace itself; then it runs the program and ends as that does.
package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/seatrial/seatrial/internal/child"
)

// Program is what runs in a sandbox.
type Program struct {
	// Path is the file, and Args start with its name.
	Path      string
	Args, Env []string
	Dir       string
	// Files are seen in place of the machine's. Each is under /var/run, which is otherwise empty, or hides a file that
	// exists.
	Files map[string][]byte
	// Keep lists folders that must stay in sight even if they are under /var/run.
	Keep []string
}

// Sandbox is a network with only loopback, on which every IPv4 address is local.
// Its methods may be called from any goroutine.
type Sandbox struct {
	// Process is the shim, whose exit status is the program's.
	*child.Process

	mu   sync.Mutex
	shim *net.UnixConn
}

// command asks one thing of the shim; an empty command only asks whether the shim is ready.
type command struct {
	Listen, ListenPacket, Dial string
	Run                        *Program
}

// reply comes with a socket if one was asked for.
type reply struct {
	Problem string
	Errno   syscall.Errno
}

func (r reply) Error() string { return r.Problem }
func (r reply) Unwrap() error { return r.Errno }

const maxMessage = 1 << 20

// Open makes a sandbox, whose program will write to output. Kill ends it.
func Open(output io.Writer) (*Sandbox, error) {
	process, shim, err := startShim(output)
	if err != nil {
		return nil, err
	}
	go func() {
		<-process.Done()
		shim.Close()
	}()
	s := &Sandbox{Process: process, shim: shim}
	if _, err := s.ask(command{}); err != nil {
		s.Kill()
		return nil, explain(err)
	}
	return s, nil
}

// Run starts the program.
func (s *Sandbox) Run(program Program) error {
	_, err := s.ask(command{Run: &program})
	return err
}

// Listen listens for TCP inside. Like the others, it fails with net.ErrClosed once the program has ended.
func (s *Sandbox) Listen(address string) (net.Listener, error) {
	return socket(s, command{Listen: address}, net.FileListener)
}

// ListenPacket listens for UDP inside.
func (s *Sandbox) ListenPacket(address string) (net.PacketConn, error) {
	return socket(s, command{ListenPacket: address}, net.FilePacketConn)
}

// Dial connects to a TCP address inside.
func (s *Sandbox) Dial(address string) (net.Conn, error) {
	return socket(s, command{Dial: address}, net.FileConn)
}

func socket[T any](s *Sandbox, o command, from func(*os.File) (T, error)) (none T, _ error) {
	file, err := s.ask(o)
	if err != nil {
		return none, err
	}
	defer file.Close()
	return from(file)
}

func (s *Sandbox) ask(o command) (*os.File, error) {
	message, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	answer, rights, n, m := make([]byte, 8192), make([]byte, syscall.CmsgSpace(4)), 0, 0
	if _, err = s.shim.Write(message); err == nil {
		n, m, _, _, err = s.shim.ReadMsgUnix(answer, rights)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the sandbox does not answer: %w", net.ErrClosed, err)
	}
	var r reply
	if err := json.Unmarshal(answer[:n], &r); err != nil {
		return nil, err
	}
	if r.Problem != "" {
		return nil, r
	}
	controls, err := syscall.ParseSocketControlMessage(rights[:m])
	if err != nil || len(controls) == 0 {
		return nil, err
	}
	descriptors, err := syscall.ParseUnixRights(&controls[0])
	if err != nil || len(descriptors) == 0 {
		return nil, errors.Join(errors.New("the sandbox's socket did not arrive"), err)
	}
	return os.NewFile(uintptr(descriptors[0]), "socket"), nil
}

func explain(err error) error {
	return fmt.Errorf("making mount and network namespaces: %w (root needs CAP_SYS_ADMIN and CAP_NET_ADMIN; "+
		"others need user namespaces, which Ubuntu allows with sysctl kernel.apparmor_restrict_unprivileged_userns=0)", err)
}
