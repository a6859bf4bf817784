package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

// chooseKubernetes gives the simulator the version that envtest has on this machine, unless a flag names another.
// StatefulSets roll differently from one version to the next, so two defaults would give two verdicts.
func (p *clusterFlags) chooseKubernetes(ctx context.Context, notes io.Writer) {
	if p.Kubernetes != "" || p.Cluster != onSim {
		return
	}
	p.Kubernetes = kube.DefaultVersion
	// Assets that are set and broken are envtest's to report.
	found, err := binaries.Find(ctx, binaries.Options{From: binaries.Assets})
	if err != nil {
		return
	}
	if _, err := apiserver.CompileFor(found.Version, nil); err != nil {
		fmt.Fprintf(notes, "note: the simulator cannot follow Kubernetes %s, which envtest has from KUBEBUILDER_ASSETS, "+
			"and follows %s; verdicts may differ\n", found.Version, p.Kubernetes)
		return
	}
	p.Kubernetes = found.Version
}

// seriesOf cuts the patch number off a version.
func seriesOf(version string) string {
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	return strings.Join(parts[:min(2, len(parts))], ".")
}
