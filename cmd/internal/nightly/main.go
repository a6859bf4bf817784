// Nightly runs the project's own matrix, and joins the cells into one report. docs/guides/nightly.md describes it.
// It is a tool of this repository, and makes no promise from release to release.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/reports/store"
)

// night is one use of the matrix.
type night struct {
	cells []cell
	out   string
	seed  int64
	// fetch lets a control plane be downloaded or built, and offline puts kind on its offline route.
	fetch, offline bool
	terminal       io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status, err := command(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 2
	}
	os.Exit(status)
}

func command(ctx context.Context, args []string, terminal io.Writer) (status int, err error) {
	n := night{terminal: terminal}
	flags := pflag.NewFlagSet("nightly run|plan|merge", pflag.ContinueOnError)
	file := flags.String("matrix", filepath.Join(".github", "matrix.yaml"), "the declaration")
	only := flags.String("cells", "", "the cells to run, such as 'sim *-1.37', or pull-request (default: all)")
	skip := flags.String("skip", "", "the cells to leave out")
	extra := flags.String("extra", "", "a cell, and more arguments for its command")
	seed := flags.String("seed", "", "the seed (default: a fresh one)")
	flags.StringVar(&n.out, "out", filepath.Join("reports", "out", "nightly"), "the folder for the report")
	flags.BoolVar(&n.fetch, "fetch", false, "download or build the control planes that the cache lacks")
	flags.BoolVar(&n.offline, "offline", false, "run kind by its offline route")
	if err := flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if flags.NArg() != 1 || !slices.Contains([]string{"run", "plan", "merge"}, flags.Arg(0)) || n.out == "" {
		return 0, errors.New("give one of run, plan and merge, and a folder for --out")
	}
	if n.seed, err = parseSeed(*seed); err != nil {
		return 0, err
	}
	m, err := load(*file)
	if err != nil {
		return 0, err
	}
	if n.cells, err = m.choose(*only, *skip, *extra); err != nil {
		return 0, err
	}
	// A second night must not clear the cells of one that is still running.
	folder, err := store.Lock(n.out)
	if err != nil {
		return 0, err
	}
	defer folder.Release()
	switch flags.Arg(0) {
	case "plan":
		return 0, n.plan(ctx)
	case "run":
		if err := n.run(ctx); err != nil {
			return 0, err
		}
	}
	return n.merge(ctx)
}

func parseSeed(text string) (int64, error) {
	if text == "" {
		return 1 + rand.Int64N(math.MaxInt32), nil
	}
	seed, err := strconv.ParseInt(text, 10, 32)
	if err != nil || seed < 1 {
		return 0, fmt.Errorf("the seed must be a number from 1 to %d, not %q", math.MaxInt32, text)
	}
	return seed, nil
}

func (n *night) say(format string, args ...any) { fmt.Fprintf(n.terminal, format+"\n", args...) }
