package lockstep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cachedir"
	"github.com/seatrial/seatrial/internal/child"
)

// BuildOptions describe one "go build".
type BuildOptions struct {
	// Args are what follows "go build": its flags, and then the package.
	Args []string
	// Dir is the working folder; empty means this process's.
	Dir string
	// Env adds to this process's environment.
	Env []string
	// Stdout and Stderr get the go command's output. They may be nil.
	Stdout, Stderr io.Writer
	// Compiling, if set, is told of each package that is not in Go's build cache, unless Args ask for such output.
	Compiling func(pkg string)
}

// Build is "go build" with the overlay. It uses the toolchain that the module selects, and changes neither of them.
// If the overlay does not fit that toolchain, the error is an *UnsupportedGoError.
func Build(ctx context.Context, o BuildOptions) error {
	o = o.withoutChdir()
	t, err := findToolchain(ctx, o)
	if err != nil {
		return err
	}
	if hasFlag(o.flags(t), "overlay") {
		return errors.New("leave -overlay out, here and in GOFLAGS: Go takes one overlay, and seatrial needs it")
	}
	files, err := t.overlayFiles()
	if err != nil {
		return err
	}
	goroot, index, err := install(t, files)
	if err != nil {
		return cachedir.WriteError(err)
	}

	o.Env = append(slices.Clone(o.Env), "GOROOT="+goroot, "GOTOOLCHAIN=local")
	return o.run(ctx, t, filepath.Join(goroot, "bin", "go"), append(coverFlags(o.flags(t)), "-overlay", index)...)
}

// coverFlags make the operator's own module count the statements that it runs, unless the user has said otherwise.
// Only atomic counters can be read while a program runs.
func coverFlags(given []string) []string {
	if hasFlag(given, "covermode") || slices.Contains(given, "-cover=false") {
		return nil
	}
	return []string{"-covermode=atomic"} // this implies -cover
}

// BuildOrdinary is "go build" with no overlay, for a program that is to run in real time only.
func BuildOrdinary(ctx context.Context, o BuildOptions) error {
	o = o.withoutChdir()
	t, err := findToolchain(ctx, o)
	if err != nil {
		return err
	}
	return o.run(ctx, t, "go")
}

// flags has all that the user gives the go command.
func (o BuildOptions) flags(t toolchain) []string {
	return slices.Concat(strings.Fields(t.GOFLAGS), o.Args)
}

func (o BuildOptions) run(ctx context.Context, t toolchain, goCommand string, ownFlags ...string) error {
	if o.Compiling != nil && !hasFlag(o.flags(t), "v", "x", "n", "json") {
		progress := &progress{compiling: o.Compiling, rest: o.Stderr}
		defer progress.endLine()
		ownFlags, o.Stderr = append(ownFlags, "-v"), progress
	}
	if err := child.Run(ctx, o.command(goCommand, slices.Concat([]string{"build"}, ownFlags, o.Args)...)); err != nil {
		return fmt.Errorf("go build: %w", err)
	}
	return nil
}

// install puts the overlay in seatrial's cache, and returns the values for GOROOT and -overlay.
func install(t toolchain, files map[string][]byte) (goroot, index string, err error) {
	cache, err := cachedir.Path("lockstep")
	if err != nil {
		return "", "", err
	}
	if goroot, err = t.patchableRoot(cache); err != nil {
		return "", "", err
	}
	index, err = writeOverlay(cache, goroot, files)
	return goroot, index, err
}

// withoutChdir moves -C, which must be the first flag, into Dir. The toolchain depends on that folder too.
func (o BuildOptions) withoutChdir() BuildOptions {
	if len(o.Args) == 0 || !hasFlag(o.Args[:1], "C") {
		return o
	}
	_, dir, joined := strings.Cut(o.Args[0], "=")
	switch {
	case joined:
		o.Args = o.Args[1:]
	case len(o.Args) > 1:
		dir, o.Args = o.Args[1], o.Args[2:]
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(o.Dir, dir)
	}
	o.Dir = dir
	return o
}

func (o BuildOptions) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = o.Dir, o.Stdout, o.Stderr
	cmd.Env = append(cmd.Environ(), o.Env...)
	return cmd
}

func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return strings.HasPrefix(name, "-") && slices.Contains(names, strings.TrimLeft(name, "-"))
	})
}

// importPath matches a line of "go build -v".
var importPath = regexp.MustCompile(`^[\w.~+/-]+\n$`)

// progress takes the names of packages out of the go command's output.
type progress struct {
	compiling func(pkg string)
	rest      io.Writer
	line      []byte
}

func (p *progress) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		if p.line = append(p.line, part...); bytes.HasSuffix(part, []byte("\n")) {
			p.endLine()
		}
	}
	return len(data), nil
}

func (p *progress) endLine() {
	if importPath.Match(p.line) {
		p.compiling(string(bytes.TrimSpace(p.line)))
	} else if p.rest != nil && len(p.line) > 0 {
		_, _ = p.rest.Write(p.line) // the build matters more than its output
	}
	p.line = p.line[:0]
}
