package cli

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/cmd/internal/referenceop"
	"github.com/seatrial/seatrial/conformance"
)

func workerCommand() *cobra.Command {
	var kubernetes string
	var s subject
	cmd := &cobra.Command{
		Use:    "worker",
		Short:  "Make simulated runs for another seatrial process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			referenceop.UseLogger(logr.Discard())
			t, function, err := s.load()
			if err != nil {
				return err
			}
			cluster, err := memory.NewFor(kubernetes, t.Manifests.ClusterWide)
			if err != nil {
				return err
			}
			runner, err := conformance.NewRunner(conformance.Options{Target: t, Cluster: cluster, Operator: function})
			if err == nil {
				runner.ServeWorker()
			}
			return err
		},
	}
	s.addFlags(cmd.Flags())
	cmd.Flags().StringVar(&kubernetes, "kubernetes", "", "the version of Kubernetes")
	return cmd
}
