package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

func setupCommand() *cobra.Command {
	var options binaries.Options
	var controllers string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Get etcd and kube-apiserver for --cluster envtest",
		Long:  "Get etcd and kube-apiserver for --cluster envtest. run does this by itself when it needs them.",
		Example: `  seatrial setup
  seatrial setup --kubernetes 1.35 --controllers real`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := (&clusterFlags{Cluster: onEnvtest, Controllers: controllers}).check(); err != nil {
				return err
			}
			options.Controllers, options.Progress = controllers == realControllers, cmd.ErrOrStderr()
			found, err := binaries.Find(cmd.Context(), options)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Kubernetes %s, from %s, is in %s\n", found.Version, found.Source, found.Dir)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&options.Kubernetes, "kubernetes", "",
		"the version of Kubernetes (default "+binaries.DefaultKubernetes+")")
	cmd.Flags().StringVar(&options.From, "from", "",
		"use only this source, and not the first that works: "+strings.Join(binaries.Sources(), ", "))
	cmd.Flags().StringVar(&controllers, "controllers", "", "real: get kube-controller-manager too")
	return cmd
}
