// Package gobuild builds an operator's Go package into seatrial's cache.
package gobuild

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/cachedir"
	"github.com/seatrial/seatrial/internal/lockstep"
)

const (
	// program is the same for every build, since client-go names the manager of an object's fields after it.
	program = "operator"
	// inUsePrefix begins the name of each folder that holds the binary of one call of Build.
	inUsePrefix = "in-use-"
)

// Options describe one build.
type Options struct {
	// Path is the absolute path of the main package's folder, or of its one file.
	Path string
	// Virtual asks for the overlay of "seatrial build".
	Virtual bool
	// Compiling, if set, is told of each package that is not in Go's build cache.
	Compiling func(pkg string)
}

// Build returns the path of a binary that is up to date. The go command decides whether the last one is stale.
// The file stays as it is for as long as this process lives, even if a later build has other sources.
func Build(ctx context.Context, o Options) (string, error) {
	dir, err := cachedir.Path("operators", fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, o.Path, o.Virtual))))
	if err != nil {
		return "", err
	}
	lock, err := lockFolder(ctx, dir)
	if err != nil {
		return "", err
	}
	defer syscall.Close(lock)
	if err := o.compile(ctx, filepath.Join(dir, program)); err != nil {
		return "", err
	}
	removeUnused(dir)
	// The name has a fixed length, since the size of a program's arguments moves its garbage collections.
	own := filepath.Join(dir, inUsePrefix+rand.Text())
	if _, err := lockFolder(ctx, own); err != nil { // the lock ends with this process
		return "", err
	}
	// The go command replaces its output, and never writes into it.
	if err := os.Link(filepath.Join(dir, program), filepath.Join(own, program)); err != nil {
		return "", cachedir.WriteError(err)
	}
	return filepath.Join(own, program), nil
}

func (o Options) compile(ctx context.Context, output string) error {
	dir, pkg := o.Path, "."
	if info, err := os.Stat(o.Path); err == nil && !info.IsDir() {
		dir, pkg = filepath.Split(o.Path)
	}
	build := lockstep.BuildOrdinary
	if o.Virtual {
		build = lockstep.Build
	}
	var said strings.Builder
	// With another mode, a package that is not main would be written as an archive.
	args := []string{"-buildmode=exe", "-o", output, pkg}
	err := build(ctx, lockstep.BuildOptions{Dir: dir, Args: args, Stderr: &said, Compiling: o.Compiling})
	if err != nil && said.Len() > 0 {
		return fmt.Errorf("in %s: %w\n%s", dir, err, strings.TrimSpace(said.String()))
	}
	return err
}

// lockFolder makes a folder, and waits for its lock. Closing the descriptor releases that.
func lockFolder(ctx context.Context, dir string) (descriptor int, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, cachedir.WriteError(err)
	}
	for {
		if descriptor, err = tryLock(dir); !errors.Is(err, syscall.EWOULDBLOCK) {
			return descriptor, err
		}
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// tryLock returns a bare descriptor, since the garbage collector would close a file that nothing refers to.
func tryLock(dir string) (int, error) {
	descriptor, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err == nil {
		if err = syscall.Flock(descriptor, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return descriptor, nil
		}
		syscall.Close(descriptor)
	}
	return 0, fmt.Errorf("locking %s: %w", dir, err)
}

// removeUnused removes the binaries of processes that have ended.
func removeUnused(dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be removed now is removed later
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), inUsePrefix) {
			continue
		}
		if lock, err := tryLock(filepath.Join(dir, entry.Name())); err == nil {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
			syscall.Close(lock)
		}
	}
}
