package cli

import (
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/serve"
	"github.com/seatrial/seatrial/sim/apiserver"
)

func serveCommand() *cobra.Command {
	var options serve.Options
	cmd := &cobra.Command{
		Use:   "serve --kubeconfig FILE",
		Short: "Serve the simulated cluster on loopback, for kubectl or any operator",
		Long: `Serve the simulated cluster on loopback, in real time, until Ctrl-C. No containers run:
a pod is ready a moment after it is made, unless its image has the tag "broken".

FILE must be new or empty, and is taken away at the end. The cluster is kept in memory only.`,
		Example: `  seatrial serve --kubeconfig sim.kubeconfig
  kubectl --kubeconfig sim.kubeconfig apply -f statefulset.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Kubeconfig == "" {
				return errors.New("serve needs --kubeconfig FILE, the name of a new file to write")
			}
			options.Ready = func(kubernetes string) {
				fmt.Fprintf(cmd.OutOrStdout(),
					"A simulated Kubernetes %s is ready. Ctrl-C ends it.\n  kubectl --kubeconfig %s get namespaces\n",
					kubernetes, options.Kubeconfig)
			}
			// A client that retries would fill the terminal.
			var said sync.Map
			options.Warn = func(err error) {
				if _, again := said.LoadOrStore(err.Error(), true); !again {
					fmt.Fprintln(cmd.ErrOrStderr(), err)
				}
			}
			return serve.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Kubeconfig, "kubeconfig", "", "the kubeconfig to write")
	cmd.Flags().StringVar(&options.Kubernetes, "kubernetes", apiserver.Version,
		"the version of Kubernetes to follow, from 1.34 to 1.37")
	return cmd
}
