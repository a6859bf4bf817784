// Command seatrial puts a Kubernetes operator through the events that lose data in production.
package main

import (
	"os"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/cli"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/envtestdir"
)

func main() {
	envtestdir.Restore()
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
