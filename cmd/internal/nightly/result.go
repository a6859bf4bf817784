package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// A cell's folder holds these beside its own report. It is all that a job of a workflow hands on.
const (
	logFile    = "log.txt"
	resultFile = "cell.json"
)

// verdicts begins with those of the exit statuses 0 to 3.
var verdicts = []reports.Verdict{reports.Pass, reports.Fail, reports.Error, reports.Inconclusive, reports.Skip}

// stored is the content of resultFile. Its format is that of the report that it will be part of.
type stored struct {
	Format int `json:"format"`
	reports.Cell
}

func folderOf(name string) string { return path.Join("cells", name) }

func (c cell) folder() string { return folderOf(c.name) }

func (n *night) save(result reports.Cell) error {
	return store.WriteJSON(n.path(folderOf(result.Name), resultFile), stored{Format: reports.Format, Cell: result})
}

// resultOf gives an error for a cell that was to run and left nothing, as when its job was killed.
func (n *night) resultOf(c cell) reports.Cell {
	file := n.path(c.folder(), resultFile)
	var s stored
	err := store.ReadJSON(file, "result", reports.Format, &s)
	if errors.Is(err, fs.ErrNotExist) {
		result := c.ended(reports.Error, "it was to run, and left no result")
		if _, err := os.Stat(n.path(c.folder(), logFile)); err == nil {
			result.Log = path.Join(c.folder(), logFile)
		}
		return result
	}
	if err == nil && (s.Name != c.name || !slices.Contains(verdicts, s.Verdict)) {
		err = fmt.Errorf("%s: this is not a result of %s", file, c.name)
	}
	if err != nil {
		return c.ended(reports.Error, err.Error())
	}
	return s.Cell
}
