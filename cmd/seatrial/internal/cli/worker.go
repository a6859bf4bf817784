package cli

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/cmd/internal/referencefunc"
	"github.com/seatrial/seatrial/cmd/internal/referenceop"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
)

type workerFlags struct {
	kubernetes, bug string
	reference       bool
}

func workerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:    "worker",
		Short:  "Make simulated runs for another seatrial process",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			referenceop.UseLogger(logr.Discard())
			conformance.ServeWorker(f.newRunner)
		},
	}
	cmd.Flags().StringVar(&f.kubernetes, "kubernetes", "", "the version of Kubernetes")
	cmd.Flags().BoolVar(&f.reference, "reference", false, "run the reference operator in this process")
	cmd.Flags().StringVar(&f.bug, "bug", "", "its seeded bug")
	return cmd
}

func (f *workerFlags) newRunner(t *target.Target) (_ *conformance.Runner, err error) {
	options := conformance.Options{Target: t}
	if f.reference {
		if options.Operator, err = referencefunc.New(f.bug); err != nil {
			return nil, err
		}
	}
	if options.Cluster, err = memory.NewFor(f.kubernetes, t.Manifests.ClusterWide); err != nil {
		return nil, err
	}
	return conformance.NewRunner(options)
}
