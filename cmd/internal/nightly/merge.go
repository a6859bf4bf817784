package main

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// merge writes the one report, around the cells' folders, and returns its exit status.
func (n *night) merge(ctx context.Context) (int, error) {
	var joined reports.Report
	for _, c := range n.cells {
		var result reports.Cell
		switch {
		case !c.chosen:
			result = c.ended(reports.Skip, "not chosen")
		case c.joins != nil:
			result = n.join(ctx, c, joined.Cells)
		default:
			result = n.resultOf(c)
		}
		if result.Dir != "" {
			if err := n.addRuns(&joined, c); err != nil {
				result.Verdict, result.Note = reports.Error, err.Error()
			}
		}
		joined.Cells = append(joined.Cells, result)
	}
	if err := joined.Save(n.out); err != nil {
		return 0, err
	}
	n.say("")
	for _, result := range joined.Cells {
		if result.Verdict != reports.Pass && result.Verdict != reports.Skip {
			headline, _, _ := strings.Cut(result.String(), "\n")
			n.say("%s", headline)
		}
	}
	n.say("%s%s; see %s", joined.Warnings(), joined.Summary(), n.path(store.Page))
	return joined.ExitStatus(), nil
}

func (n *night) join(ctx context.Context, c cell, earlier []reports.Cell) reports.Cell {
	for _, name := range c.joins {
		if !slices.ContainsFunc(earlier, func(shard reports.Cell) bool { return shard.Name == name && shard.Dir != "" }) {
			return c.ended(reports.Skip, "the shards were not joined, since "+name+" has no report")
		}
		c.extra = append(c.extra, n.path(folderOf(name)))
	}
	if err := os.RemoveAll(n.path(c.folder())); err != nil {
		return c.ended(reports.Error, err.Error())
	}
	result := n.runCell(ctx, c)
	n.show(result)
	return result
}

// addRuns leaves out a search's runs: each was changed from its scenario, and so cannot be compared with another
// cell's.
func (n *night) addRuns(joined *reports.Report, c cell) error {
	dir := n.path(c.folder())
	report, err := reports.Load(dir)
	if err != nil {
		return err
	}
	// The joined report's fresh checksums must not vouch for files that were changed on the way.
	if err := store.CheckSums(dir); err != nil {
		return err
	}
	addTo(&joined.Release, report.Release)
	addTo(&joined.Target, report.Target)
	addTo(&joined.Cluster, report.Cluster)
	addTo(&joined.Kubernetes, report.Kubernetes)
	if report.Exploration != nil {
		return nil
	}
	for _, run := range report.Runs {
		if run.Cell = c.name; run.Dir != "" {
			run.Dir = path.Join(c.folder(), run.Dir)
		}
		joined.Runs = append(joined.Runs, run)
	}
	return nil
}

func addTo(list *string, item string) {
	if item != "" && !slices.Contains(strings.Split(*list, ", "), item) {
		*list = strings.TrimPrefix(*list+", "+item, ", ")
	}
}
