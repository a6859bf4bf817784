package cli

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/cmd/internal/referenceop"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/worker"
	"github.com/seatrial/seatrial/conformance"
)

// workerLine starts a worker for that operator and that version of the simulator.
func workerLine(s subject, p place) ([]string, error) {
	line, err := s.ownCommand("worker")
	return append(line, "--kubernetes="+p.Kubernetes), err
}

func workerCommand() *cobra.Command {
	var kubernetes string
	s := subject{Target: referenceTarget}
	cmd := &cobra.Command{
		Use:    "worker",
		Short:  "Make simulated runs of the reference operator for another seatrial process",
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
				worker.Serve(runner)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&s.Bug, "bug", "", "the seeded bug")
	cmd.Flags().StringVar(&kubernetes, "kubernetes", "", "the version of Kubernetes")
	return cmd
}
