package lockstep

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/child"
	"github.com/seatrial/seatrial/internal/lockstep/overlay"
)

// toolchain is the Go that the go command selects in some folder, as "go env" describes it.
type toolchain struct {
	GOROOT, GOVERSION, GOMODCACHE, GOOS, GOARCH, GOFLAGS string
}

// UnsupportedGoError means that the overlay does not fit a release of Go.
type UnsupportedGoError struct {
	Version string
	Reason  error
}

func (e *UnsupportedGoError) Error() string {
	return fmt.Sprintf("cannot build for virtual time with %s: %v.\n"+
		"Choose a release from %s to %s that go.mod allows, as with GOTOOLCHAIN=%[4]s.0, or update seatrial. "+
		`In real time (--clock real, and a binary from "go build") any release will do`,
		e.Version, e.Reason, overlay.OldestGo, overlay.NewestGo)
}

// findToolchain may download the one that go.mod names.
func findToolchain(ctx context.Context, o BuildOptions) (t toolchain, _ error) {
	var stdout bytes.Buffer
	cmd := o.command("go", "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOOS", "GOARCH", "GOFLAGS")
	cmd.Stdout = &stdout
	if err := child.Run(ctx, cmd); errors.Is(err, exec.ErrNotFound) {
		return t, fmt.Errorf("building needs Go, from https://go.dev/dl: %w", err)
	} else if err != nil {
		return t, fmt.Errorf("go env: %w", err)
	}
	err := json.Unmarshal(stdout.Bytes(), &t)
	return t, err
}

// overlayFiles returns the overlay's content for this toolchain.
func (t toolchain) overlayFiles() (map[string][]byte, error) {
	if t.GOOS != "linux" && t.GOOS != "darwin" {
		return nil, fmt.Errorf("virtual time needs Linux or macOS, and GOOS is %s", t.GOOS)
	}
	// A vendor's build has more words after the version.
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	lang := version.Lang(release)
	if version.Compare(lang, overlay.OldestGo) < 0 || version.Compare(lang, overlay.NewestGo) > 0 {
		return nil, &UnsupportedGoError{Version: t.GOVERSION, Reason: errors.New("seatrial does not know its runtime")}
	}
	files, err := overlay.Files(os.DirFS(filepath.Join(t.GOROOT, "src")), t.GOOS, t.GOARCH)
	if err != nil {
		return nil, &UnsupportedGoError{Version: t.GOVERSION, Reason: err}
	}
	return files, nil
}

// patchableRoot returns a GOROOT that takes an overlay. The go command refuses one for files in the module cache,
// and goes by their path, so a toolchain from there gets a link in seatrial's cache.
func (t toolchain) patchableRoot(cache string) (string, error) {
	if rel, err := filepath.Rel(t.GOMODCACHE, t.GOROOT); err != nil || !filepath.IsLocal(rel) {
		return t.GOROOT, nil
	}
	link := filepath.Join(cache, fmt.Sprintf("goroot-%.8x", sha256.Sum256([]byte(t.GOROOT))))
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	if err := os.Symlink(t.GOROOT, link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return link, nil
}

// writeOverlay returns the file for -overlay. Its folder is named by its content, so that the path is stable and
// builds may run side by side.
func writeOverlay(cache, goroot string, files map[string][]byte) (string, error) {
	names, hash := slices.Sorted(maps.Keys(files)), sha256.New()
	fmt.Fprintln(hash, goroot)
	for _, name := range names {
		fmt.Fprintln(hash, name, len(files[name]))
		hash.Write(files[name])
	}
	dir, replace := filepath.Join(cache, fmt.Sprintf("overlay-%.8x", hash.Sum(nil))), map[string]string{}
	for _, name := range names {
		path := filepath.Join(dir, name)
		replace[filepath.Join(goroot, "src", name)] = path
		if err := keep(path, files[name]); err != nil {
			return "", err
		}
	}
	index, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // strings always encode
	path := filepath.Join(dir, "overlay.json")
	return path, keep(path, index)
}

// keep writes a file unless it has that content already.
func keep(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return atomicfile.Write(path, content)
}
