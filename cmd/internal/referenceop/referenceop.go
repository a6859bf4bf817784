// Package referenceop makes a program of the reference operator. It does not import the harness, whose start-up
// would be paid in every run.
package referenceop

import (
	"fmt"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/bugs"
)

// Decisions returns what gives the reference operator a seeded bug; nil if the name is empty.
func Decisions(bug string) (replace func(*reference.Decisions), _ error) {
	if bug == "" {
		return nil, nil
	}
	var names []string
	for _, b := range bugs.All() {
		if b.Name == bug {
			return b.Replace, nil
		}
		names = append(names, b.Name)
	}
	return nil, fmt.Errorf("--bug: %w (\"seatrial list bugs\" shows them all)", suggest.Unknown("bug", bug, names))
}

// Command runs the reference operator as a program.
func Command() *cobra.Command {
	var bug string
	cmd := &cobra.Command{
		Use:   "reference-operator",
		Short: "Run the reference operator",
		Long:  "Run the reference operator against the cluster of KUBECONFIG. It reads WATCH_NAMESPACE and NODE_NAME.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			replace, err := Decisions(bug)
			if err != nil {
				return err
			}
			logger := funcr.New(func(name, fields string) {
				fmt.Fprintln(cmd.ErrOrStderr(), time.Now().Format("15:04:05.000"), name, fields)
			}, funcr.Options{})
			UseLogger(logger)
			rest, err := config.GetConfig()
			if err != nil {
				return err
			}
			return reference.Run(cmd.Context(), reference.Options{
				Config: rest, Namespace: os.Getenv("WATCH_NAMESPACE"), Getenv: os.Getenv, Logger: logger, Replace: replace,
			})
		},
	}
	cmd.Flags().StringVar(&bug, "bug", "", "run with this seeded bug")
	return cmd
}

// UseLogger takes the output of the Kubernetes libraries' global loggers. Only the first call counts.
func UseLogger(logger logr.Logger) {
	log.SetLogger(logger)
	klog.SetLogger(logger)
}
