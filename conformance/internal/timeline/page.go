// Package timeline makes the page of one run. What went wrong is in its HTML; the rest is drawn by its script,
// from the events as Go words them and from the trace itself.
package timeline

import (
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/story"
	"github.com/seatrial/seatrial/internal/webpage"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

//go:embed web
var web embed.FS

// The scripts are joined into one module, in this order.
var layout = sync.OnceValue(func() *webpage.Layout {
	scripts := read("dom.js", "data.js", "diff.js", "pen.js", "lanes.js", "chart.js", "list.js", "log.js", "main.js")
	return webpage.New(read("page.html"), read("page.css"), scripts)
})

func read(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, err := web.ReadFile("web/" + name)
		if err != nil {
			panic(err)
		}
		text.WriteString("\n" + string(data))
	}
	return text.String()
}

// Run is what a page shows. Secret values must be gone from all of it.
type Run struct {
	Result reports.Run
	// About is the scenario's.
	About string
	// Trace is nil if the run never began, and Lines is its file.
	Trace *trace.Trace
	Lines []byte
	// Violations were found in Trace. Those that Result has are shown.
	Violations []invariants.Violation
	Log        []Output
	// GoTest names the test that made the run; empty if none is known.
	GoTest string
}

// GoCommand runs that test alone.
func (r Run) GoCommand() string {
	levels := strings.Split(r.GoTest, "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	return "go test -count=1 -run " + shellescape.Quote(strings.Join(levels, "/"))
}

type view struct {
	Run
	Breaches []breach
}

type breach struct {
	reports.Violation
	Promise string
	Scenes  []story.Scene
	// Blamed is nil if the fault is that something never happened; IsWrite is false for a panic.
	Blamed  *story.Scene
	IsWrite bool
	Last    *story.LastWrites
}

// Page returns the run's index.html.
func Page(run Run) ([]byte, error) {
	v := view{Run: run}
	var culprits []*trace.Event
	var marks []mark
	for _, reported := range slices.Concat(run.Result.Violations, run.Result.Waived) {
		b := breach{Violation: reported, Promise: promiseOf(reported.Invariant)}
		if i := slices.IndexFunc(run.Violations, func(v invariants.Violation) bool {
			return v.Invariant == reported.Invariant && v.Reason == reported.Reason &&
				(v.Waiver == "") == (reported.Waiver == "")
		}); i >= 0 {
			marks, culprits = append(marks, b.locate(run.Trace, run.Violations[i])), append(culprits, run.Violations[i].Write)
		}
		v.Breaches = append(v.Breaches, b)
	}
	c := draw(run.Trace, culprits)
	c.Marks, c.Log = marks, run.Log
	encoded, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	chart, chartErr := compress(encoded)
	lines, linesErr := compress(run.Lines)
	if err := errors.Join(chartErr, linesErr); err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%s: %s, seed %d", run.Result.Verdict, run.Result.Scenario, run.Result.Seed)
	return layout().Render(title, v, webpage.Attachment{ID: "chart-data", Data: chart},
		webpage.Attachment{ID: "trace-data", Data: lines})
}

// locate ties a breach to the events of the trace.
func (b *breach) locate(t *trace.Trace, v invariants.Violation) mark {
	b.Scenes = story.Scenes(t, v)
	m := mark{Invariant: v.Invariant, Blamed: v.Write != nil}
	for i := range t.Events {
		if e := &t.Events[i]; e == v.Write || v.Write == nil && e == v.Found {
			m.Event = i
		}
	}
	if v.Write == nil {
		b.Last = new(story.Last(t, v))
	} else if i := slices.IndexFunc(b.Scenes, func(s story.Scene) bool { return s.AtFault }); i >= 0 {
		b.Blamed, b.IsWrite = &b.Scenes[i], v.Write.Process == nil && v.Write.Member == nil && v.Write.Replication == nil
	}
	return m
}

// promiseOf is empty for a target's own invariant, whose message has its condition.
func promiseOf(name string) string {
	for _, i := range invariants.All() {
		if i.Name == name {
			return i.Promise
		}
	}
	return ""
}

// A new compressor costs more than it then spends on a short trace.
var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

func compress(data []byte) ([]byte, error) {
	w := compressors.Get().(*gzip.Writer) //nolint:forcetypeassert // the pool has nothing else
	defer compressors.Put(w)
	var packed bytes.Buffer
	w.Reset(&packed)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}
