package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const runDir = "/var/run"

// detachMounts keeps what is mounted here from showing on the machine.
func detachMounts() error { return mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE) }

// mountFiles covers /var/run, which also hides the sockets of the machine's name services, and puts the files in place.
func mountFiles(files map[string][]byte, keep []string) error {
	run, err := filepath.EvalSymlinks(runDir)
	if err != nil {
		return err
	}
	isCovered := func(path string) bool { return strings.HasPrefix(path, run+"/") }
	// Links are followed first: /etc/resolv.conf often leads into what is about to be covered.
	places := map[string][]byte{}
	for path, content := range files {
		if rest, ok := strings.CutPrefix(path, runDir+"/"); ok {
			places[filepath.Join(run, rest)] = content
		} else if place, err := filepath.EvalSymlinks(path); err == nil {
			places[place] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	kept := map[string]*os.File{}
	for _, dir := range keep {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && isCovered(dir) {
			if kept[dir], err = os.Open(dir); err != nil {
				return err
			}
		}
	}

	if err := mount("tmpfs", run, "tmpfs", 0); err != nil {
		return err
	}
	for dir, held := range kept {
		err := errors.Join(os.MkdirAll(dir, 0o755),
			mount(fmt.Sprint("/proc/self/fd/", held.Fd()), dir, "", syscall.MS_BIND|syscall.MS_REC), held.Close())
		if err != nil {
			return err
		}
	}
	for place, content := range places {
		file := place
		if !isCovered(place) {
			file = filepath.Join(run, shimName, place)
		}
		err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644))
		if err == nil && file != place {
			err = mount(file, place, "", syscall.MS_BIND)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func mount(source, target, kind string, flags uintptr) error {
	if err := syscall.Mount(source, target, kind, flags, ""); err != nil {
		return fmt.Errorf("mounting on %s: %w", target, err)
	}
	return nil
}
