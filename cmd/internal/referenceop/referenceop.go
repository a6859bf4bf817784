// Package referenceop joins the reference operator to its surroundings, as a function and as a program.
package referenceop

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/bugs"
)

// Function is the reference operator with a seeded bug, or with none if the name is empty.
func Function(bug string) (conformance.Operator, error) {
	var replace func(*reference.Decisions)
	if bug != "" {
		all := bugs.All()
		names := make([]string, len(all))
		for i := range all {
			names[i] = all[i].Name
		}
		i := slices.Index(names, bug)
		if i < 0 {
			return nil, fmt.Errorf("--bug: %w (\"seatrial list bugs\" shows them all)", suggest.Unknown("bug", bug, names))
		}
		replace = all[i].Replace
	}
	return func(ctx context.Context, env conformance.Env) error {
		return reference.Run(ctx, reference.Options{
			Config: env.Config, Namespace: env.Getenv("WATCH_NAMESPACE"), Getenv: env.Getenv,
			Logger: env.Logger, Transport: env.Transport, Replace: replace,
		})
	}, nil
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
			run, err := Function(bug)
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
			return run(cmd.Context(), conformance.Env{Config: rest, Namespace: os.Getenv("WATCH_NAMESPACE"), Getenv: os.Getenv, Logger: logger})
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
