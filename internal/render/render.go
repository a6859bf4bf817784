// Package render gets the manifests of a kustomization or a Helm chart from those tools' own programs.
package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The tools, as a source names them.
const (
	Kustomize = "kustomize"
	Helm      = "helm"
)

const timeout = 2 * time.Minute

// Source is a folder that a tool renders. It is written as kustomize:DIR, or helm:DIR,VALUES_FILE,...
type Source struct {
	Tool string
	// Paths has the folder, and then any files of values.
	Paths []string
}

// Parse reports whether a text names a source.
func Parse(text string) (Source, bool) {
	switch tool, rest, found := strings.Cut(text, ":"); {
	case found && tool == Kustomize:
		return Source{Tool: tool, Paths: []string{rest}}, true
	case found && tool == Helm:
		return Source{Tool: tool, Paths: strings.Split(rest, ",")}, true
	}
	return Source{}, false
}

func (s Source) String() string { return s.Tool + ":" + strings.Join(s.Paths, ",") }

// Render returns the manifests. The paths must be absolute, so that none is taken for a flag or a repository.
func (s Source) Render() ([]byte, error) {
	for _, path := range s.Paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	command, err := s.command()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// Neither tool needs a cluster for this, and so neither is shown the user's.
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "KUBECONFIG="+os.DevNull), &stderr, time.Second
	manifests, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s failed on %s: %w: %s", command[0], s.Paths[0], err, lastWords(stderr.String()))
	}
	return manifests, nil
}

func (s Source) command() ([]string, error) {
	isInstalled := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	switch dir := s.Paths[0]; {
	case s.Tool == Helm && isInstalled("helm"):
		command := []string{"helm", "template", "operator", dir, "--include-crds", "--skip-tests", "--namespace=operator"}
		for _, values := range s.Paths[1:] {
			command = append(command, "--values", values)
		}
		return command, nil
	case s.Tool == Helm:
		return nil, errors.New("rendering a chart needs the program helm, which is not in PATH")
	case isInstalled("kustomize"):
		return []string{"kustomize", "build", dir}, nil
	case isInstalled("kubectl"):
		return []string{"kubectl", "kustomize", dir}, nil
	}
	return nil, errors.New("rendering a kustomization needs the program kustomize or kubectl, and neither is in PATH")
}

// lastWords leaves out the warnings that come before an error.
func lastWords(stderr string) string {
	if i := strings.LastIndex(strings.ToLower("\n"+stderr), "\nerror"); i >= 0 && i < len(stderr) {
		stderr = stderr[i:]
	}
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(stderr), " "))
}
