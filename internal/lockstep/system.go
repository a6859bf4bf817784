package lockstep

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// look is how often a wait for the program stops to take its output, so that a full pipe does not hold it for long.
const look = 10 * time.Millisecond

var errSilent = errors.New("no answer")

// system is the program's process, and the descriptors that lead to it. Its calls block in the kernel, and not in
// Go's poller. A bubble's clock waits for such a call, and no goroutine is left behind that would keep it waiting.
type system struct {
	cmd           *exec.Cmd
	control, logs int
	output        io.Writer
	buffer        []byte
	// looksLeft is how many more times a read may find nothing. Looks are counted, since a process may be suspended.
	looksLeft int
}

// spawn starts cmd as the leader of a process group, with its end of the control socket as descriptor 3.
func spawn(cmd *exec.Cmd, output io.Writer) (*system, error) {
	control, theirControl, err := openPair(func() ([2]int, error) {
		return syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	})
	if err != nil {
		return nil, err
	}
	defer theirControl.Close()
	// A socket would not do here, since loggers open /dev/stderr.
	logs, theirLogs, err := openPair(func() (ends [2]int, err error) {
		err = syscall.Pipe(ends[:])
		return ends, err
	})
	if err != nil {
		syscall.Close(control)
		return nil, err
	}
	defer theirLogs.Close()

	s := &system{cmd: cmd, control: control, logs: logs, output: output, buffer: make([]byte, 64<<10)}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = theirLogs, theirLogs, []*os.File{theirControl}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	timeout := syscall.NsecToTimeval(int64(look))
	err = errors.Join(syscall.SetNonblock(logs, true),
		syscall.SetsockoptTimeval(control, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &timeout),
		syscall.SetsockoptTimeval(control, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &timeout))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// openPair keeps both ends from the children that other goroutines start.
func openPair(open func() ([2]int, error)) (ours int, theirs *os.File, _ error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := open()
	if err != nil {
		return 0, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return ends[0], os.NewFile(uintptr(ends[1]), "lockstep"), nil
}

// allow sets how long, in real time, the next reads and writes may wait in all.
func (s *system) allow(wait time.Duration) { s.looksLeft = int(wait / look) }

func (s *system) Read(into []byte) (int, error) {
	if n, _ := readBriefly(s.control, into); n > 0 { // an error that matters comes again
		return n, nil
	}
	return s.transfer(syscall.Read, into)
}

func (s *system) Write(data []byte) (done int, err error) {
	for done < len(data) && err == nil {
		var n int
		n, err = s.transfer(syscall.Write, data[done:])
		done += n
	}
	return done, err
}

func (s *system) transfer(call func(int, []byte) (int, error), data []byte) (int, error) {
	for {
		switch n, err := call(s.control, data); {
		case n > 0:
			return n, nil
		case errors.Is(err, syscall.EINTR):
		case errors.Is(err, syscall.EAGAIN):
			s.takeOutput()
			if s.looksLeft--; s.looksLeft <= 0 {
				return 0, errSilent
			}
		default:
			return 0, io.EOF
		}
	}
}

// takeOutput passes on what the program has printed. It does not keep up with one that never stops.
func (s *system) takeOutput() {
	const maxReads = 16
	for range maxReads {
		n, _ := syscall.Read(s.logs, s.buffer) // an error means that there is nothing
		if n > 0 {
			_, _ = s.output.Write(s.buffer[:n]) // the program cannot be told
		}
		if n < len(s.buffer) {
			return
		}
	}
}

// dumpStacks makes Go's runtime print all goroutines and exit.
func (s *system) dumpStacks() {
	_ = syscall.Kill(s.cmd.Process.Pid, syscall.SIGQUIT) // it may have just exited
	s.allow(5 * time.Second)
	_, _ = io.Copy(io.Discard, s) // either way it is killed next
}

// end kills the process group, and returns how the program ended. One that was exiting keeps its own status.
func (s *system) end() error {
	_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL) // the group may be empty
	err := s.cmd.Wait()
	s.takeOutput()
	s.close()
	return err
}

func (s *system) close() {
	syscall.Close(s.control)
	syscall.Close(s.logs)
}
