package reports

import (
	"path"

	"github.com/seatrial/seatrial/internal/checksums"
)

// saveChecksums lists the report's own files and those that a verdict rests on, so that a change shows even if it moves no verdict.
func (r *Report) saveChecksums(dir string, names ...string) error {
	names = append(names, "report.json", "junit.xml", "summary.md", "index.html")
	for _, run := range r.Runs {
		if run.Dir != "" {
			names = append(names, path.Join(run.Dir, "trace.jsonl"), path.Join(run.Dir, "scenario.yaml"))
		}
	}
	return checksums.List{}.Save(dir, names...)
}
