// Package merge joins the reports of shards, and of the cells of a matrix.
//
// It serves the command "seatrial merge", and is not a stable API.
package merge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// part is one of the reports to be joined.
type part struct {
	*reports.Report
	dir string
	// besideVirtual says that the runs were in real time, and those of another part on that cluster in virtual time.
	besideVirtual bool
}

// cell names what was tested, and where.
func (p part) cell() string {
	cell := strings.TrimSpace(fmt.Sprintf("%s on %s %s", p.Target, p.Cluster, p.Kubernetes))
	if p.Controllers != "" {
		cell += " with " + p.Controllers + " controllers"
	}
	if p.besideVirtual {
		cell += " in real time"
	}
	return cell
}

// entry is a run of the joined report, and the folder that its files come from.
type entry struct {
	run  reports.Run
	from string
}

// Folders joins the reports in some folders into another. It writes nothing if they do not fit together.
// claim is called once they do, to take that folder for the runs.
func Folders(dirs []string, out string, claim func(store.Due) (release func(), err error)) (*reports.Report, error) {
	parts, err := load(dirs)
	if err != nil {
		return nil, err
	}
	missing, err := checkShards(parts)
	if err != nil {
		return nil, err
	}
	joined := &reports.Report{
		Target:      listOf(parts, func(p part) string { return p.Target }),
		Cluster:     listOf(parts, func(p part) string { return p.Cluster }),
		Kubernetes:  listOf(parts, func(p part) string { return p.Kubernetes }),
		Controllers: listOf(parts, func(p part) string { return p.Controllers }),
		Release:     listOf(parts, func(p part) string { return cmp.Or(p.Release, release.Unnamed) }),
		Clock:       reports.Clock(listOf(parts, func(p part) string { return string(p.Clock) })),
	}
	several := slices.ContainsFunc(parts, func(p part) bool { return p.cell() != parts[0].cell() })
	join := joinRuns
	if parts[0].Exploration != nil {
		join = joinSearches
	}
	entries, err := join(joined, parts, several)
	if err != nil {
		return nil, err
	}
	unlock, err := claim(store.Due{Run: func(folder string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.run.Dir == folder })
	}})
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, e := range entries {
		joined.Runs = append(joined.Runs, e.run)
		if e.run.Dir != "" {
			if err := store.CopyRun(e.from, filepath.Join(out, e.run.Dir)); err != nil {
				return nil, err
			}
		}
	}
	for _, p := range parts {
		if p.Error != "" {
			missing = append(missing, p.dir+": "+p.Error)
		}
	}
	joined.Error = strings.Join(missing, "\n")
	return joined, joined.Save(out)
}

func load(dirs []string) (parts []part, err error) {
	for _, dir := range dirs {
		report, loadErr := reports.Load(dir)
		if err = errors.Join(err, loadErr); loadErr == nil {
			parts = append(parts, part{Report: report, dir: dir})
			err = errors.Join(err, parts[len(parts)-1].check())
		}
	}
	for i, p := range parts {
		parts[i].besideVirtual = p.Clock == reports.RealClock && slices.ContainsFunc(parts, func(other part) bool {
			return other.Clock == reports.VirtualClock && other.Cluster == p.Cluster
		})
	}
	// A search that could not begin has an error and nothing else, and fits either kind.
	isSearch := func(p part) bool { return p.Exploration != nil }
	searches := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !isSearch(p) })
	parts = slices.Concat(searches, slices.DeleteFunc(parts, isSearch))
	if i := slices.IndexFunc(parts, func(p part) bool { return p.Exploration == nil && len(p.Runs) > 0 }); i >= 0 &&
		parts[0].Exploration != nil {
		err = errors.Join(err, fmt.Errorf("%s is the report of a search, and %s is not; join each kind by itself",
			parts[0].dir, parts[i].dir))
	}
	return parts, err
}

// check keeps the joined report's fresh checksums from vouching for files that were changed.
func (p part) check() error {
	if len(p.Cells) > 0 {
		return fmt.Errorf("%s is the report of a matrix; join the folders under its cells/", p.dir)
	}
	for _, run := range p.Runs {
		if run.Dir != "" && !filepath.IsLocal(run.Dir) {
			return fmt.Errorf("%s: the folder of %s, %s, is outside the report's", filepath.Join(p.dir, store.Report),
				run.Scenario, run.Dir)
		}
	}
	if err := store.CheckSums(p.dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func listOf(parts []part, field func(part) string) string {
	var values []string
	for _, p := range parts {
		values = append(values, strings.Split(field(p), ", ")...)
	}
	slices.Sort(values)
	return strings.Join(slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" }), ", ")
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9.]+`)

// locate gives a run its cell, if the report has several, and a folder that no run of another cell has.
func (p part) locate(run reports.Run, several bool) entry {
	e := entry{run: run, from: filepath.Join(p.dir, run.Dir)}
	if several && run.Cell == "" {
		e.run.Cell = p.cell()
		if run.Dir != "" {
			e.run.Dir = path.Join("cells", notInName.ReplaceAllString(p.cell(), "-"), run.Dir)
		}
	}
	return e
}

func joinRuns(_ *reports.Report, parts []part, several bool) ([]entry, error) {
	type identity struct {
		cell, scenario string
		seed           int64
	}
	var entries []entry
	seenIn := map[identity]string{}
	for _, p := range parts {
		for _, run := range p.Runs {
			e := p.locate(run, several)
			id := identity{e.run.Cell, run.Scenario, run.Seed}
			if earlier, twice := seenIn[id]; twice {
				return nil, fmt.Errorf("%s and %s both have %s with seed %d, of %s; give each run once", earlier, p.dir,
					run.Scenario, run.Seed, p.cell())
			}
			seenIn[id], entries = p.dir, append(entries, e)
		}
	}
	return entries, nil
}
