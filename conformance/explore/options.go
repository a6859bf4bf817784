package explore

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/fields"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// Any stands in Options.First for every invariant.
const Any = "any"

// Shard is one of some equal parts of a search: part Index, from 1, of Of. The zero value is the whole.
type Shard = shard.Shard

// Options describe a search.
type Options struct {
	// Scenarios are searched systematically; with none, the generator's plain ones are.
	Scenarios []*scenarios.Scenario
	// Random also draws scenarios from the generator, and changes of fields from the CRD.
	Random bool
	// Seed decides what is tried.
	Seed  int64
	Shard Shard

	// Budget and Runs end the search, unless they are 0; Runs is for all shards together.
	// First ends it once that invariant has a finding.
	Budget time.Duration
	Runs   int
	First  string
	// Overtime is how long runs and shrinking may go on after that. With none, a late failure is not shrunk.
	Overtime time.Duration

	// Out is the folder of the report.
	Out string
	// Found is told of each failure of a new kind, before it is shrunk.
	Found func(run reports.Run, invariant string, explored int)
}

// config is the options, with what a search needs of its executor.
type config struct {
	Options
	generator generate.Generator
	execute   func(context.Context, conformance.Job) reports.Run
	fit       func(*scenarios.Scenario) conformance.Fit
	parallel  int
	// virtual says that a scenario and a seed decide a run. The search then repeats too.
	virtual bool
	// waivedIn names the scenarios that the target's waivers name.
	waivedIn []string
	fields   []fields.Field
}
