package binaries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/cachedir"
	"github.com/seatrial/seatrial/internal/child"
)

// cache holds one folder for each version and source, named like
// "1.34.3-conda-forge". A folder gets its name only once it is complete.
type cache struct{ dir string }

func openCache() (cache, error) {
	dir, err := cachedir.Path("kubernetes", runtime.GOOS+"-"+runtime.GOARCH)
	return cache{dir: dir}, err
}

// lookup returns the matching entry that was set up last. Asking for a source
// by name counts as setting it up, so that later runs keep to that choice.
func (c cache) lookup(wanted release, from string) (Found, bool) {
	anySource := from == "" || from == Cache
	entries, _ := os.ReadDir(c.dir) // a cache that cannot be read is reported when it is filled
	var found Found
	var newest time.Time
	for _, entry := range entries {
		version, source, _ := strings.Cut(entry.Name(), "-")
		if !wanted.matches(version) || fetchers[source] == nil || !anySource && source != from {
			continue
		}
		dir := filepath.Join(c.dir, entry.Name())
		if info, err := entry.Info(); err == nil && wanted.suppliedBy(dir) &&
			(found.Dir == "" || info.ModTime().After(newest)) {
			found, newest = Found{Dir: dir, Version: version, Source: source, Cached: true}, info.ModTime()
		}
	}
	if found.Dir != "" && !anySource {
		prefer(found.Dir)
	}
	return found, found.Dir != ""
}

func prefer(dir string) {
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // a read-only cache is still of use
}

// lock makes this the only set-up of a series, among all processes.
func (c cache) lock(ctx context.Context, wanted release, progress progress) (unlock func(), err error) {
	var file *os.File
	if err = os.MkdirAll(c.dir, 0o755); err == nil {
		file, err = os.OpenFile(filepath.Join(c.dir, ".lock-"+wanted.series), os.O_CREATE|os.O_RDWR, 0o644)
	}
	if err != nil {
		return nil, cachedir.WriteError(err)
	}
	unlock = func() { _ = file.Close() }
	for first := true; ; first = false {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			unlock()
			return nil, fmt.Errorf("locking %s: %w", file.Name(), err)
		}
		if first {
			progress.say("Waiting for another set-up of Kubernetes %s", wanted.series)
		}
		select {
		case <-ctx.Done():
			unlock()
			return nil, fmt.Errorf("set-up interrupted: %w", ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// fill makes an entry of what get puts into bin, if that runs and is the wanted version. The caller holds the lock.
func (c cache) fill(
	ctx context.Context, wanted release, source string, get func(bin, work string) error,
) (Found, error) {
	staging := filepath.Join(c.dir, ".staging-"+wanted.series)
	bin, work := filepath.Join(staging, "bin"), filepath.Join(staging, "work")
	// A set-up that was killed leaves its staging folder behind.
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(bin, 0o755), os.MkdirAll(work, 0o755)); err != nil {
		return Found{}, err
	}
	defer os.RemoveAll(staging)

	if err := get(bin, work); err != nil {
		return Found{}, err
	}
	version, err := Inspect(ctx, bin)
	if err != nil {
		return Found{}, err
	}
	if !wanted.matches(version) {
		return Found{}, fmt.Errorf("its kube-apiserver is %s, not %s", version, wanted)
	}
	if !wanted.suppliedBy(bin) {
		return Found{}, errors.New("it has no " + ControllerManager)
	}
	if _, err := child.Output(ctx, exec.Command(filepath.Join(bin, Etcd), "--version")); err != nil {
		return Found{}, err
	}
	found := Found{Dir: filepath.Join(c.dir, version+"-"+source), Version: version, Source: source}
	// An entry of this name is damaged, or lookup would have returned it.
	if err := errors.Join(os.RemoveAll(found.Dir), os.Rename(bin, found.Dir)); err != nil {
		return Found{}, err
	}
	prefer(found.Dir)
	return found, nil
}
