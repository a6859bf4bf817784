package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/child"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// grace is how long a stopped cell has to write its report, and to delete its cluster.
const grace = 2 * time.Minute

// overriding are variables that would make a cell test something else than it is named for.
var overriding = []string{"KUBEBUILDER_ASSETS", "SEATRIAL_NODE_IMAGE", "MAKEFLAGS"}

// run plays the chosen cells in turn. Each result is stored at once, so that merge can follow a night that was killed.
func (n *night) run(ctx context.Context) error {
	for _, name := range overriding {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	due, err := n.clear()
	if err != nil {
		return err
	}
	n.say("Seed %d; SEED=%[1]d repeats it. The logs are in %s.", n.seed, n.path("cells", "*", logFile))
	for _, c := range due {
		var result reports.Cell
		if lack := n.lacks(ctx, c); ctx.Err() != nil {
			result = c.ended(reports.Error, "interrupted before it began")
		} else if lack != nil {
			result = c.ended(reports.Skip, lack.Error())
		} else {
			n.say("run   %s", c.name)
			result = n.runCell(ctx, c)
		}
		n.show(result)
		// merge reports the cell as an error, and the others may still fit on the disk.
		if err := n.save(result); err != nil {
			n.say("%v", err)
		}
	}
	return nil
}

// clear returns the cells to be run, and removes their earlier results and the earlier report, which must not pass for
// tonight's.
func (n *night) clear() (due []cell, err error) {
	for _, c := range n.cells {
		if c.chosen && c.joins == nil {
			due, err = append(due, c), errors.Join(err, os.RemoveAll(n.path(c.folder())))
		}
	}
	for _, name := range []string{store.Report, store.JUnit, store.Summary, store.Page} {
		if removeErr := os.Remove(n.path(name)); !errors.Is(removeErr, os.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return due, err
}

func (n *night) runCell(ctx context.Context, c cell) reports.Cell {
	began, words := time.Now(), n.commandOf(c)
	var tail child.Tail
	err := n.execute(ctx, c, words, &tail)
	result := n.judge(c, err, &tail)
	result.Command, result.Seconds, result.Log = shellescape.QuoteCommand(words), time.Since(began).Seconds(),
		path.Join(c.folder(), logFile)
	if slices.Contains(c.mentions(), seedVariable) {
		result.Seed = n.seed
	}
	return result
}

// commandOf splits before it expands, so that a folder with a space stays one word.
func (n *night) commandOf(c cell) (words []string) {
	variables := maps.Clone(c.variables)
	variables[seedVariable], variables[reportVariable] = strconv.FormatInt(n.seed, 10), n.path(c.folder())
	if c.row.Needs == needsKind && n.offline {
		words = append(words, offlineRoute)
	}
	for word := range strings.FieldsSeq(c.line) {
		words = append(words, os.Expand(word, func(name string) string { return variables[name] }))
	}
	return append(words, c.extra...)
}

func (n *night) execute(ctx context.Context, c cell, words []string, tail io.Writer) error {
	if err := os.MkdirAll(n.path(c.folder()), 0o755); err != nil {
		return err
	}
	log, err := os.Create(n.path(c.folder(), logFile))
	if err != nil {
		return err
	}
	defer log.Close()
	if err := n.prepare(ctx, c, log); err != nil {
		return err
	}
	fmt.Fprintln(log, "$", shellescape.QuoteCommand(words))
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdout = io.MultiWriter(log, tail)
	cmd.Stderr = cmd.Stdout
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	defer process.Stop(min(grace, c.row.Limit))
	select {
	case <-process.Done():
		return process.Wait()
	case <-time.After(c.row.Limit):
		return fmt.Errorf("stopped at its limit of %s", c.row.Limit)
	case <-ctx.Done():
		return errors.New("interrupted")
	}
}

// judge passes a cell only if its command succeeded and, where it was to write a report, that report passes too.
func (n *night) judge(c cell, ended error, tail *child.Tail) reports.Cell {
	exit, exited := errors.AsType[*exec.ExitError](ended)
	result := c.ended(reports.Pass, "")
	if ended != nil {
		result = c.ended(reports.Error, ended.Error()+tail.String())
	}
	if !slices.Contains(c.mentions(), reportVariable) {
		if exited && exit.Exited() {
			result.Verdict = reports.Fail
		}
		return result
	}
	report, err := reports.Load(n.path(c.folder()))
	if err != nil {
		if ended == nil {
			result = c.ended(reports.Error, "it left no report: "+err.Error())
		}
		return result
	}
	switch status := report.ExitStatus(); {
	case ended == nil || exited && exit.ExitCode() == status:
		result = c.ended(verdicts[status], digest(report))
	case report.Count(reports.Fail) > 0:
		result = c.ended(reports.Fail, ended.Error()+"; "+digest(report))
	}
	result.Dir = c.folder()
	return result
}

// digest names what a search found, since its runs stay out of the joined report.
func digest(report *reports.Report) string {
	lines := []string{report.Summary()}
	if e := report.Exploration; e != nil {
		lines[0] = e.Summary(report.Explored)
		for _, run := range report.Runs {
			for _, v := range run.Violations {
				lines = append(lines, v.Invariant+": "+v.Message)
			}
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, report.Error), "\n"))
}

func (c cell) ended(verdict reports.Verdict, note string) reports.Cell {
	return reports.Cell{Name: c.name, Verdict: verdict, Note: note}
}

func (n *night) path(names ...string) string {
	return filepath.Join(append([]string{n.out}, names...)...)
}

func (n *night) show(result reports.Cell) {
	n.say("%s", result)
	if result.Verdict != reports.Pass && result.Log != "" {
		n.say("  log    %s\n  again  %s", n.path(result.Log), result.Command)
	}
}
