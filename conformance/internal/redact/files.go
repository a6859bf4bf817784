package redact

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/atomicfile"
)

// Files lets write fill a private folder, and copies its files to dir without their secrets.
// So dir never holds a secret, even if this process is killed on the way.
func (s *Secrets) Files(dir string, write func(dir string) error) error {
	private, err := os.MkdirTemp("", "seatrial-logs-")
	if err != nil {
		// What write does beside writing, such as cleaning up, must still happen.
		return errors.Join(err, write(os.DevNull))
	}
	defer os.RemoveAll(private)
	writeErr := write(private)
	copyErr := fs.WalkDir(os.DirFS(private), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(private, name))
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(dir, name), s.Scrub(text))
	})
	return errors.Join(writeErr, copyErr)
}
