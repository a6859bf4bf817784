// Command seatrial puts a Kubernetes operator through the events that lose data in production.
package main

import (
	"os"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
