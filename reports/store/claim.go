package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/checksums"
)

// Folder is claimed until Release, or until the process ends.
type Folder struct {
	// Earlier is where the files of the command before went; empty if there were none.
	Earlier string

	lock *os.File
}

// Due is what a command may write besides its report.
type Due struct {
	Certificate bool
	// Run reports whether it may write to a run's folder, such as runs/scale-up-1.
	Run func(folder string) bool
}

// Claim makes and locks a folder, and sets aside what seatrial wrote there before. It changes
// nothing if a report, or what else is due, would overwrite somebody's work.
func Claim(dir string, due Due) (_ *Folder, err error) {
	f, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.Release()
		}
	}()
	ours := written(dir)
	if err := checkOthers(dir, ours, due); err != nil {
		return nil, err
	}
	if err := checkWritable(dir); err != nil {
		return nil, err
	}
	sweep(dir)
	f.Earlier, err = setAside(dir, ours)
	return f, err
}

// Lock makes and locks a folder, and leaves its files as they are.
func Lock(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	// Any other error is that of a file system with no such locks, which is still of use.
	if err == nil && errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		lock.Close()
		return nil, fmt.Errorf("another seatrial is writing to %s; wait for it, or name another folder", dir)
	}
	return &Folder{lock: lock}, err
}

// Release lets the next command have the folder.
func (f *Folder) Release() { f.lock.Close() }

func checkOthers(dir string, ours []string, due Due) (err error) {
	isOurs := sets.New(ours...)
	refuse := func(name, why string) {
		if file := filepath.Join(dir, name); !isOurs.Has(name) && exists(file) {
			err = errors.Join(err, fmt.Errorf("%s %s overwrite it; move it, or name another folder", file, why))
		}
	}
	names := reportFiles
	if due.Certificate {
		names = slices.Concat(names, certificateFiles)
	}
	for _, name := range names {
		refuse(name, "is not from seatrial, and the report would")
	}
	for _, folder := range possibleRuns(dir) {
		if due.Run != nil && due.Run(folder) {
			for _, name := range filesOfRun(folder) {
				refuse(name, "is not as seatrial wrote it, and a run could")
			}
		}
	}
	for _, name := range edited(dir, ours) {
		err = errors.Join(err, fmt.Errorf("%s was changed after seatrial wrote it, and the change would be lost; move it, or name another folder", filepath.Join(dir, name)))
	}
	return err
}

// edited returns the files that someone has worked on, such as a finding's scenario. Changed JSON is only damaged.
func edited(dir string, ours []string) (names []string) {
	sums, _ := checksums.Load(dir) // with no list nothing is known to have changed
	for _, name := range ours {
		if sum, listed := sums[name]; listed && !strings.HasPrefix(filepath.Ext(name), ".json") {
			if now, err := checksums.OfFile(filepath.Join(dir, name)); err == nil && now != sum {
				names = append(names, name)
			}
		}
	}
	return names
}

// checkWritable finds a full or read-only disk before the runs are made, and not after.
func checkWritable(dir string) error {
	file, err := os.CreateTemp(dir, "."+Report+".*")
	if err == nil {
		_, err = file.WriteString("\n")
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to %s: %w", dir, cause.Err)
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
