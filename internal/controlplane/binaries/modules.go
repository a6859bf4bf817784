package binaries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/seatrial/seatrial/internal/child"
)

const kubernetesModule = "k8s.io/kubernetes"

// The generated module's sources. The first only makes go mod tidy fetch what the commands need.
const (
	commandsSource = `//go:build commands

package commands

import (
	_ "k8s.io/kubernetes/cmd/kube-apiserver"
	_ "k8s.io/kubernetes/cmd/kube-controller-manager"
)
`
	etcdSource = `package main

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
`
)

// buildFromModules compiles Kubernetes, and the etcd that its go.mod names, in a module of their own.
func buildFromModules(ctx context.Context, j job) error {
	tool, err := exec.LookPath("go")
	if err != nil {
		return errors.New("the go command is not installed")
	}
	run := func(what string, args ...string) (printed []byte, err error) {
		cmd := exec.Command(tool, args...)
		cmd.Dir = j.work
		// The user's proxy and caches apply, but not settings meant for their own builds.
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0",
			"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "GOTMPDIR="+filepath.Join(j.work, "_tmp"))
		err = j.progress.during(what, func() (err error) {
			printed, err = child.Output(ctx, cmd)
			return err
		})
		return printed, err
	}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(j.work, name), []byte(text), 0o644) }

	// The go.mod comes first, or go would look for one in the folders above.
	err = errors.Join(os.Mkdir(filepath.Join(j.work, "_tmp"), 0o755), os.Mkdir(filepath.Join(j.work, Etcd), 0o755),
		write("go.mod", "module controlplane\n"), write("commands.go", commandsSource), write(Etcd+"/main.go", etcdSource))
	if err != nil {
		return err
	}
	query := kubernetesModule + "@v" + j.release.String()
	printed, err := run("looking up "+query, "list", "-m", "-f", "{{.Version}} {{.GoMod}}", query)
	if err != nil {
		return err
	}
	version, goMod, _ := strings.Cut(strings.TrimSpace(string(printed)), " ")
	if !j.release.matches(version) {
		return fmt.Errorf("%s is %s, which is not a release", query, version)
	}
	manifest, err := manifestFor(version, goMod)
	if err != nil {
		return err
	}
	if err := write("go.mod", manifest); err != nil {
		return err
	}
	if _, err := run("downloading the modules of Kubernetes "+version, "mod", "tidy"); err != nil {
		return err
	}
	j.progress.say("the build takes about 13 minutes of processor time; if interrupted, it goes on from Go's build cache")
	for _, command := range []string{"./" + Etcd, kubernetesModule + "/cmd/" + APIServer,
		kubernetesModule + "/cmd/" + ControllerManager} {
		name := filepath.Base(command)
		if _, err := run("building "+name, "build", "-ldflags", linkerFlags(version), "-o", filepath.Join(j.bin, name),
			command); err != nil {
			return err
		}
	}
	return nil
}

// manifestFor returns a go.mod that can require Kubernetes. Its own points
// k8s.io/api and the like at folders, which are published as v0.MINOR.PATCH.
func manifestFor(version, goMod string) (string, error) {
	data, err := os.ReadFile(goMod)
	if err != nil {
		return "", err
	}
	theirs, err := modfile.Parse(goMod, data, nil)
	if err != nil {
		return "", err
	}
	var ours strings.Builder
	ours.WriteString("module controlplane\n")
	if theirs.Go != nil {
		fmt.Fprintln(&ours, "go", theirs.Go.Version)
	}
	fmt.Fprintln(&ours, "require", kubernetesModule, version)
	for _, replace := range theirs.Replace {
		target := replace.New
		if modfile.IsDirectoryPath(target.Path) {
			target.Path, target.Version = replace.Old.Path, "v0"+strings.TrimPrefix(version, "v1")
		}
		fmt.Fprintln(&ours, "replace", replace.Old.Path, "=>", target.Path, target.Version)
	}
	return ours.String(), nil
}

// linkerFlags stamp the version, without which kube-apiserver calls itself v0.0.0.
func linkerFlags(version string) string {
	minor := strings.Split(version, ".")[1]
	return fmt.Sprintf("-s -w -X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]s",
		"k8s.io/component-base/version", version, minor)
}
