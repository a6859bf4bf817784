package controlplane

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// sweep removes a folder once its input closes. A dying etcd may still add a file during the first attempt.
const sweep = `read -r _; /bin/rm -rf "$1" || { /bin/sleep 1; /bin/rm -rf "$1"; }`

// scratch is a folder that only this user can enter, which guards the keys and
// etcd's sockets. It goes even if this process is killed: etcd's log alone is 128 MB.
type scratch struct {
	dir     string
	sweeper *exec.Cmd
	input   io.Closer
}

func newScratch() (*scratch, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	s := &scratch{}
	if s.dir, err = os.MkdirTemp(parent, "seatrial-plane-"); err != nil {
		return nil, err
	}
	s.sweeper = exec.Command("/bin/sh", "-c", sweep, "sweeper", s.dir)
	s.sweeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.input, err = s.sweeper.StdinPipe(); err == nil {
		err = s.sweeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(s.dir))
	}
	return s, nil
}

func (s *scratch) remove() error {
	_ = s.input.Close()
	_ = s.sweeper.Wait() // RemoveAll reports what is left, and why
	return os.RemoveAll(s.dir)
}
