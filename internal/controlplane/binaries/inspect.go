package binaries

import (
	"bytes"
	"cmp"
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

var (
	kept        = []string{Etcd, APIServer, ControllerManager, Kubectl}
	versionLine = regexp.MustCompile(`Kubernetes v(\d+\.\d+\.\d+)`)
)

// Inspect checks that dir holds the required binaries, and returns kube-apiserver's version, such as "1.34.3".
func Inspect(ctx context.Context, dir string) (string, error) {
	if err := complete(dir); err != nil {
		return "", err
	}
	cmd := exec.Command(filepath.Join(dir, APIServer), "--version")
	printed, err := child.Output(ctx, cmd)
	if err != nil {
		return "", err
	}
	match := versionLine.FindSubmatch(printed)
	if match == nil {
		return "", fmt.Errorf("%s printed %q, which names no Kubernetes version", cmd, bytes.TrimSpace(printed))
	}
	return string(match[1]), nil
}

func complete(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", dir)
	}
	return cmp.Or(executable(dir, Etcd), executable(dir, APIServer))
}

func executable(dir, name string) error {
	info, err := os.Stat(filepath.Join(dir, name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s has no %s", dir, name)
	case err != nil:
		return err
	case info.IsDir() || info.Mode()&0o111 == 0:
		return fmt.Errorf("%s is not executable", filepath.Join(dir, name))
	}
	return nil
}
