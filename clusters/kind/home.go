package kind

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/seatrial/seatrial/internal/cachedir"
)

// home is a cluster's folder on this machine. One process at a time holds it.
type home struct {
	dir  string
	lock *os.File
	// mark is in the shared folder, so only the node that was made with this home has it.
	mark []byte
}

const markFile = "made-by-seatrial"

func notOurs(name string) error {
	return fmt.Errorf("the kind cluster %s was not made by seatrial, which touches no other: choose another name", name)
}

func homes() (string, error) {
	if dir := os.Getenv("SEATRIAL_KIND_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	return cachedir.Path("kind")
}

// openHome finds the home of a cluster that exists, or makes one for a cluster that does not.
func openHome(name string, exists bool) (*home, error) {
	parent, err := homes()
	if err != nil {
		return nil, err
	}
	h := &home{dir: filepath.Join(parent, name)}
	if !exists {
		if err := os.MkdirAll(h.dir, 0o700); err != nil {
			return nil, err
		}
	}
	if h.lock, err = os.Open(h.dir); errors.Is(err, fs.ErrNotExist) {
		return nil, notOurs(name)
	} else if err != nil {
		return nil, err
	}
	mark := filepath.Join(h.shared(), markFile)
	switch err = syscall.Flock(int(h.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case err != nil:
		err = fmt.Errorf("another seatrial is using the kind cluster %s: %w", name, err)
	case exists:
		if h.mark, err = os.ReadFile(mark); err != nil {
			err = notOurs(name)
		}
	default:
		h.mark = []byte(rand.Text())
		err = errors.Join(os.MkdirAll(h.shared(), 0o700), os.Chmod(h.shared(), 0o755), os.WriteFile(mark, h.mark, 0o600))
	}
	if err != nil {
		h.release()
		return nil, err
	}
	return h, nil
}

func (h *home) kubeconfig() string { return filepath.Join(h.dir, "kubeconfig") }

// shared is mounted on the node.
func (h *home) shared() string { return filepath.Join(h.dir, "shared") }

// scratch holds what the start needs for a while.
func (h *home) scratch() string { return filepath.Join(h.dir, "scratch") }

func (h *home) release() { h.lock.Close() }

// remove takes only what seatrial put there.
func (h *home) remove() error {
	return errors.Join(os.RemoveAll(h.shared()), os.RemoveAll(h.scratch()), os.RemoveAll(h.kubeconfig()), os.Remove(h.dir))
}
