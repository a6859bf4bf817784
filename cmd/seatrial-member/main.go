// Command seatrial-member is the database member that runs in pods on kind.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/seatrial/seatrial/fakes/member/node"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	err := node.Run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "seatrial-member:", err)
		os.Exit(1)
	}
}
