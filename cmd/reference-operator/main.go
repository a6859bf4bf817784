// Command reference-operator runs the reference operator.
package main

import (
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/seatrial/seatrial/cmd/internal/referenceop"
)

func main() {
	cmd := referenceop.Command()
	cmd.SilenceUsage = true
	if cmd.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}
