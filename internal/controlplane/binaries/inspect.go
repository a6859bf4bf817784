package binaries

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/seatrial/seatrial/internal/child"
)

// The binaries that are kept. The first two are required.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Kubectl           = "kubectl"
)

var versionLine = regexp.MustCompile(`Kubernetes v(\d+\.\d+\.\d+)`)

// Inspect checks that dir holds the required binaries, and returns kube-apiserver's version, such as "1.34.3".
func Inspect(ctx context.Context, dir string) (string, error) {
	for _, name := range []string{Etcd, APIServer} {
		info, err := os.Stat(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return "", fmt.Errorf("%s has no %s", dir, name)
		case err != nil:
			return "", err
		case info.IsDir() || info.Mode()&0o111 == 0:
			return "", fmt.Errorf("%s is not executable", filepath.Join(dir, name))
		}
	}
	var stdout bytes.Buffer
	var stderr child.Tail
	cmd := exec.Command(filepath.Join(dir, APIServer), "--version")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := child.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("%s: %w%s", cmd, err, &stderr)
	}
	match := versionLine.FindSubmatch(stdout.Bytes())
	if match == nil {
		return "", fmt.Errorf("%s printed %q, which names no Kubernetes version", cmd, bytes.TrimSpace(stdout.Bytes()))
	}
	return string(match[1]), nil
}
