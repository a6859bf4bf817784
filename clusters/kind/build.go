package kind

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/seatrial/seatrial/internal/child"
)

const memberPackage = "github.com/seatrial/seatrial/cmd/seatrial-member"

// memberBinary returns the path of a member program that needs no libraries.
func memberBinary(ctx context.Context, scratch string) (string, error) {
	if path := os.Getenv("SEATRIAL_MEMBER_BINARY"); path != "" {
		if err := checkStatic(path); err != nil {
			return "", fmt.Errorf("SEATRIAL_MEMBER_BINARY: %w", err)
		}
		return path, nil
	}
	path := filepath.Join(scratch, "seatrial-member")
	// With cgo left as it is, Go's cache already has all that seatrial itself was built from.
	if runtime.GOOS == "linux" && buildMember(ctx, path, "-linkmode=external -extldflags=-static") == nil {
		return path, nil
	}
	if err := buildMember(ctx, path, "", "CGO_ENABLED=0"); err != nil {
		return "", fmt.Errorf("building the member program: %w\n"+
			"That needs Go and seatrial's source. Run in a checkout, or set SEATRIAL_MEMBER_BINARY to a static Linux build of %s", err, memberPackage)
	}
	return path, nil
}

func buildMember(ctx context.Context, path, linker string, env ...string) error {
	cmd := exec.Command("go", "build", "-ldflags=-s -w "+linker, "-o", path, memberPackage)
	cmd.Dir = sourceDir()
	cmd.Env = append(append(os.Environ(), "GOOS=linux", "GOARCH="+runtime.GOARCH), env...)
	_, err := child.Output(ctx, cmd)
	return err
}

// sourceDir is where this package was compiled from, in a checkout or in the module cache; if that is gone, the current
// folder.
func sourceDir() string {
	_, file, _, _ := runtime.Caller(0)
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return filepath.Dir(file)
}

func checkStatic(path string) error {
	program, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("%s is no Linux program: %w", path, err)
	}
	defer program.Close()
	if program.Section(".interp") != nil {
		return fmt.Errorf("%s needs shared libraries, and its image has none: build it with CGO_ENABLED=0", path)
	}
	return nil
}
