package cli

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/envtest"
	"github.com/seatrial/seatrial/clusters/kind"
	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/sim/apiserver"
)

// The values of --cluster.
const (
	onSim     = "sim"
	onEnvtest = "envtest"
	onKind    = "kind"
)

// place is the cluster, as the command line names it.
type place struct {
	Cluster    string `json:"cluster"`
	Kubernetes string `json:"kubernetes,omitempty"`

	keep            bool
	name, nodeImage string
}

func (p *place) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.Cluster, "cluster", onSim, "where to run: sim, envtest or kind")
	flags.StringVar(&p.Kubernetes, "kubernetes", "", "the version of Kubernetes, such as 1.34")
	flags.BoolVar(&p.keep, "keep", false, "kind: leave the cluster running afterwards")
	flags.StringVar(&p.name, "kind-name", "", "kind: the cluster's name; one that seatrial made and kept is used again")
	flags.StringVar(&p.nodeImage, "node-image", "", "kind: the image of its nodes")
}

func (p *place) check() error {
	choices := []string{onSim, onEnvtest, onKind}
	minor := apiserver.Version[:strings.LastIndexByte(apiserver.Version, '.')]
	switch version := strings.TrimPrefix(p.Kubernetes, "v"); {
	case !slices.Contains(choices, p.Cluster):
		return fmt.Errorf("--cluster: %w", suggest.Unknown("cluster", p.Cluster, choices))
	case p.Cluster != onKind && (p.keep || p.name != "" || p.nodeImage != ""):
		return fmt.Errorf("--keep, --kind-name and --node-image are for --cluster kind, not %s", p.Cluster)
	case p.Cluster == onSim && !slices.Contains([]string{"", minor, apiserver.Version}, version):
		return fmt.Errorf("--kubernetes %s: the simulator follows %s; use --cluster envtest for another version", p.Kubernetes, apiserver.Version)
	}
	return nil
}

func (p *place) start(ctx context.Context, t *target.Target, progress io.Writer) (clusters.Cluster, error) {
	install := t.Manifests.ClusterWide
	switch p.Cluster {
	case onEnvtest:
		return envtest.Start(ctx, envtest.Options{Kubernetes: p.Kubernetes, Install: install, Progress: progress})
	case onKind:
		return kind.Start(ctx, kind.Options{
			Name: p.name, Keep: p.keep, NodeImage: p.nodeImage, Kubernetes: p.Kubernetes,
			Install: install, MemberImage: t.Members.Image, Progress: progress,
		})
	}
	return memory.New(install)
}

// width is how many runs are made at once by default. One in real time mostly waits.
func (p *place) width(virtual bool) int {
	switch cores := runtime.GOMAXPROCS(0); {
	case virtual:
		return cores
	case p.Cluster == onKind:
		return min(2*cores, 8)
	default:
		return min(6*cores, 32)
	}
}
