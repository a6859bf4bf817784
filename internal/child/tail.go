package child

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	tailBytes = 8 << 10
	tailLines = 15
)

// Tail keeps the end of a process's output, for error messages. The zero value is ready.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}

// String returns the last lines, each indented and after a line break, so that it can follow a message.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.data))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	first := max(0, len(lines)-tailLines)
	// A Go program prints its panic before the stack, which would push the panic out of the tail.
	if i := slices.IndexFunc(lines[:first], func(line string) bool { return strings.HasPrefix(line, "panic: ") }); i >= 0 {
		lines, first = append([]string{lines[i], "..."}, lines[first:]...), 0
	}
	return "\n    " + strings.Join(lines[first:], "\n    ")
}

// Output runs cmd as Run does, and returns its standard output. An error carries the end of its standard error.
func Output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stdout bytes.Buffer
	var stderr Tail
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("%s %s: %w%s", filepath.Base(cmd.Path), cmd.Args[1], err, &stderr)
	}
	return stdout.Bytes(), nil
}
