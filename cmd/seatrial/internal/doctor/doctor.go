// Package doctor says what this machine can run. It only looks at files: it starts nothing, and contacts nothing.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// Finding is about one thing that seatrial can do.
type Finding struct {
	Name  string `json:"name"`
	Ready bool   `json:"ready"`
	// Detail is what was found or is lacking, and Fix what to do about that.
	Detail string `json:"detail"`
	Fix    string `json:"mend,omitempty"`
}

func ready(name, detail string) Finding { return Finding{Name: name, Ready: true, Detail: detail} }

func lacking(name, detail, fix string) Finding {
	return Finding{Name: name, Detail: detail, Fix: fix}
}

// Examine returns the findings, of which the first is about the simulator.
func Examine(ctx context.Context) []Finding {
	return slices.Concat([]Finding{simulator()}, controlPlanes(ctx),
		[]Finding{inCluster(os.DirFS("/proc"), os.Geteuid()), kind()})
}

func simulator() Finding {
	file, err := os.CreateTemp("", "seatrial-doctor-")
	if err != nil {
		return lacking("sim", fmt.Sprintf("no temporary files: %v", err), "set TMPDIR to a folder that you can write to")
	}
	file.Close()
	os.Remove(file.Name())
	return ready("sim", "it needs nothing but seatrial")
}

func kind() Finding {
	const name = "kind"
	engine := slices.IndexFunc(engines, onPath)
	switch {
	case engine < 0 && !onPath("helm"):
		return lacking(name, "no container engine and no helm on PATH", "install Docker or Podman, and Helm")
	case engine < 0:
		return lacking(name, "no container engine on PATH", "install Docker or Podman")
	case !onPath("helm"):
		return lacking(name, "no helm on PATH, to install Chaos Mesh", "install Helm")
	}
	detail := engines[engine] + " and helm are on PATH; the engine must be running"
	if !onPath("go") && os.Getenv("SEATRIAL_MEMBER_BINARY") == "" {
		detail += ", and a target with members.image needs Go or SEATRIAL_MEMBER_BINARY"
	}
	return ready(name, detail)
}

// engines are in the order in which kind tries them.
var engines = []string{"docker", "nerdctl", "podman"}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
