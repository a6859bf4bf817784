// Package envtestdir lets seatrial start where neither HOME nor TMPDIR can be written to.
//
// While a program starts, controller-runtime's envtest makes a folder in one of the two, and panics if it cannot.
// seatrial never uses that folder. Go initializes this package first, because its path sorts before envtest's and it
// imports nothing that envtest does not.
package envtestdir

import (
	"os"
	"path/filepath"
)

// Restore gives TMPDIR back the value that the user gave it. The program calls it before anything else.
var Restore = redirect()

func redirect() (restore func()) {
	suits := func(base string) bool { return os.MkdirAll(filepath.Join(base, "kubebuilder-envtest"), 0o750) == nil }
	if cache, err := os.UserCacheDir(); err == nil && suits(cache) || suits(os.TempDir()) {
		return func() {}
	}
	// An empty TMPDIR means the same as none.
	given := os.Getenv("TMPDIR")
	for _, base := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
		if _, err := os.Stat(base); err == nil && suits(base) {
			_ = os.Setenv("TMPDIR", base) // the name is valid
			break
		}
	}
	return func() { _ = os.Setenv("TMPDIR", given) }
}
