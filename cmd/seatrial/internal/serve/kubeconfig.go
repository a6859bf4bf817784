package serve

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// largest is far more than a kubeconfig of ours, so that a wrong path to a huge file is not read to its end.
const largest = 1 << 16

var errChanged = errors.New(
	"it was changed while the cluster ran, so it is left as it is; remove it before you use that name again")

// seal puts a line in front, by which a later run knows that all of the file is ours.
func seal(content []byte) []byte {
	return fmt.Appendf(nil, "# seatrial serve, format 1, sha256 %x\n%s", sha256.Sum256(content), content)
}

func sealed(data []byte) bool {
	_, content, _ := bytes.Cut(data, []byte("\n"))
	return bytes.Equal(data, seal(content))
}

// kubeconfig is a file that is locked for as long as it leads to a cluster.
type kubeconfig struct {
	file *os.File
	data []byte
	// borrowed says that it was there before, empty or as the target of a link, and so must stay.
	borrowed bool
}

// lend writes a kubeconfig where there is no file, an empty one, or one that a killed run left untouched.
func lend(path string, content []byte) (*kubeconfig, error) {
	k := &kubeconfig{data: seal(content)}
	if err := k.write(path); err != nil {
		if k.file != nil {
			k.file.Close()
		}
		if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == path {
			err = inner.Err
		}
		return nil, fmt.Errorf("cannot write the kubeconfig %s: %w", path, err)
	}
	return k, nil
}

func (k *kubeconfig) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	var err error
	if k.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); errors.Is(err, fs.ErrExist) {
		err = k.reopen(path)
	}
	if err != nil {
		return err
	}
	if err := syscall.Flock(int(k.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) ||
		!k.inPlace() {
		return errors.New("another seatrial serve is using it")
	}
	before, err := k.read()
	if err != nil {
		return err
	}
	if len(before) > 0 && !sealed(before) {
		return errors.New("the file holds something that seatrial serve did not write; name a new file")
	}
	if err := errors.Join(k.file.Chmod(0o600), k.file.Truncate(0)); err != nil {
		return err
	}
	if _, err := k.file.WriteAt(k.data, 0); err != nil {
		return errors.Join(err, k.file.Truncate(0))
	}
	return nil
}

func (k *kubeconfig) reopen(path string) error {
	target, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !target.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	link, err := os.Lstat(path)
	k.borrowed = target.Size() == 0 || err != nil || !link.Mode().IsRegular()
	k.file, err = os.OpenFile(path, os.O_RDWR, 0)
	return err
}

// withdraw removes the file, or empties one that was borrowed, if it is still as it was written.
func (k *kubeconfig) withdraw() error {
	defer k.file.Close()
	if _, err := os.Lstat(k.file.Name()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	now, err := k.read()
	switch {
	case err != nil:
		return err
	case !k.inPlace() || !bytes.Equal(now, k.data):
		return fmt.Errorf("%s: %w", k.file.Name(), errChanged)
	case k.borrowed:
		return k.file.Truncate(0)
	}
	return os.Remove(k.file.Name())
}

// inPlace reports whether the path still leads to the open file.
func (k *kubeconfig) inPlace() bool {
	open, openErr := k.file.Stat()
	named, namedErr := os.Stat(k.file.Name())
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}

func (k *kubeconfig) read() ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(k.file, 0, largest))
}
