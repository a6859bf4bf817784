// Package explore looks for the failures that nobody scripted, shrinks them, and groups them by cause.
// It sees an operator only through the runs of a conformance.Executor. docs/guides/explore.md describes the search.
package explore

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/fields"
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// trial is one run of a search.
type trial struct {
	scenario *scenarios.Scenario
	// base is the scenario that it disturbs; nil if it was drawn.
	base *scenarios.Scenario
	// point is nil unless the run tries a single one.
	point *injectionPoint
	// plan is nil unless the run changes one field.
	plan *fieldPlan
	seed int64
	// kind is empty for a run that shrinks or repeats a failure.
	kind string
	// borrowed says that the run is another shard's to count.
	borrowed bool

	done   bool
	run    reports.Run
	digest probe.Digest
	// folder is the one that run.Dir starts from.
	folder string
}

// Search is used once.
type Search struct {
	config
	systematic   *systematic
	randomSearch *randomSearch
	fieldSearch  *fieldSearch
	lanes        lanes
	known        *knownFailures
	start        time.Time
	scratch      string
	folders      atomic.Int64

	// unjudged and unlearned hold the trials that have begun, in order, until their results are used.
	unjudged, unlearned []*trial
	// proposed counts all trials, and begun this shard's own.
	proposed, begun, flying int
	states                  map[uint64]bool
	tried, unfinished       map[string]int
	// enough says that First has been found.
	enough bool
	results
	progress struct{ explored, states, failures, shrinking, extra atomic.Int64 }
}

// Progress is how far a search has come.
type Progress struct{ Explored, States, Failures, Shrinking int64 }

// New prepares a search. The generator goes by the features and the volumes of the executor's target.
func New(executor *conformance.Executor, options Options) *Search {
	t := executor.Target()
	keepsVolumes := t.Volumes.Scaled != contract.Delete || t.Volumes.Deleted != contract.Delete
	var waivedIn []string
	for _, waiver := range t.Waivers {
		waivedIn = append(waivedIn, waiver.Scenarios...)
	}
	return newSearch(config{
		waivedIn: waivedIn, fields: fields.Of(t, options.Seed),
		Options: options, generator: generate.Generator{Features: t.Features, KeepsVolumes: keepsVolumes},
		execute: executor.Run, fit: executor.Fit, parallel: executor.Parallel(), virtual: executor.Virtual(),
	})
}

func newSearch(c config) *Search {
	// A scenario file holds a seed from 1 up.
	c.Seed = 1 + ((c.Seed-1)%math.MaxInt32+math.MaxInt32)%math.MaxInt32
	s := &Search{config: c, states: map[uint64]bool{}, tried: map[string]int{}, unfinished: map[string]int{}}
	s.shrinks, s.failures = map[finding.Symptom]int{}, map[finding.Symptom]int{}
	s.systematic, s.randomSearch = newSystematic(&s.config), newRandomSearch(&s.config)
	s.fieldSearch, s.known = newFieldSearch(&s.config), newKnownFailures()
	s.lanes = lanes{
		{weight: 4, next: s.systematic.nextUndisturbed},
		{weight: 5, next: s.systematic.nextWrite},
		{weight: 4, next: s.systematic.nextOther},
		{weight: 6, next: s.fieldSearch.next},
		{weight: 12, next: s.systematic.nextLeading},
	}
	if s.Random {
		s.lanes = append(s.lanes, &lane{weight: 3, next: s.randomSearch.next})
	}
	return s
}

// Progress may be called from any goroutine.
func (s *Search) Progress() Progress {
	p := &s.progress
	return Progress{Explored: p.explored.Load(), States: p.states.Load(), Failures: p.failures.Load(),
		Shrinking: p.shrinking.Load()}
}

// Explore searches, and puts what it found in the report, even if it is interrupted. The files of the findings go
// into Options.Out, which must exist; Report.Save writes the rest.
func (s *Search) Explore(ctx context.Context, report *reports.Report) (err error) {
	if s.scratch, err = os.MkdirTemp(s.Out, ".search-"); err != nil {
		return err
	}
	defer s.systematic.stop()
	s.start = time.Now()
	s.loop(ctx)
	return errors.Join(s.finish(report), os.RemoveAll(s.scratch))
}

func (s *Search) loop(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var budget, overtime <-chan time.Time
	if s.Budget > 0 {
		budget = time.After(s.Budget)
	}
	arrived, shrunk := make(chan *trial), make(chan *counterexample)
	for {
		s.judgeArrivals(ctx, shrunk)
		for !s.isOver(ctx) && s.hasRoom() {
			t := s.propose()
			if t == nil {
				break
			}
			s.flying++
			go func() { s.runTrial(ctx, t); arrived <- t }()
		}
		if s.flying == 0 && s.progress.shrinking.Load() == 0 {
			return
		}
		if overtime == nil && s.isOver(ctx) && (s.Budget > 0 || s.flying == 0) {
			overtime = time.After(s.Overtime)
		}
		select {
		case t := <-arrived:
			t.done = true
			s.flying--
		case w := <-shrunk:
			s.progress.shrinking.Add(-1)
			s.counterexamples = append(s.counterexamples, w)
			if s.enough = s.enough || s.First == Any || w.run.Violates(s.First); s.enough && !s.waits() {
				cancel()
			}
		case <-budget:
		case <-overtime:
			cancel()
		}
	}
}

func (s *Search) isOver(ctx context.Context) bool {
	return ctx.Err() != nil || s.enough || s.isLate() || s.Runs > 0 && s.begun >= s.Shard.Share(s.Runs)
}

func (s *Search) isLate() bool { return s.Budget > 0 && time.Since(s.start) >= s.Budget }

// waits reports whether a shrink has the cores to itself. In real time runs mostly wait, and all go side by side.
func (s *Search) waits() bool { return s.virtual && s.progress.shrinking.Load() > 0 }

func (s *Search) hasRoom() bool { return s.flying < s.parallel && !s.waits() && !s.hopeless() }

// judgeArrivals keeps, in virtual time, to the order in which the trials began.
func (s *Search) judgeArrivals(ctx context.Context, shrunk chan<- *counterexample) {
	held := false
	s.unjudged = slices.DeleteFunc(s.unjudged, func(t *trial) bool {
		if held = s.virtual && held || !t.done || s.waits(); !held {
			s.judge(ctx, t, shrunk)
		}
		return !held
	})
}

// propose returns nil if there is nothing to try until more results are in.
func (s *Search) propose() *trial {
	// Each choice rests on all results but a fixed number of the newest, and so not on which run ended first.
	// That number is small at first, so that the points of the first runs are tried soon.
	unknown := min(3+s.proposed/2, max(32, 4*s.parallel))
	s.learn(unknown - 1)
	if s.virtual && len(s.unlearned) >= unknown {
		return nil
	}
	t := s.choose()
	if t == nil && s.flying == 0 {
		s.learn(0)
		t = s.choose()
	}
	if t != nil {
		s.unjudged, s.unlearned = append(s.unjudged, t), append(s.unlearned, t)
		if s.proposed++; !t.borrowed {
			s.begun++
		}
	}
	return t
}

// choose leaves for last what is bound to fail in a known way. Now and then it tries such a scenario all the same,
// since a few failures may have had their steps in common by chance.
func (s *Search) choose() *trial {
	const recheckEvery = 16
	if !s.known.isEmpty() && s.proposed%recheckEvery != 0 {
		if t := s.lanes.next(s.known); t != nil {
			return t
		}
	}
	return s.lanes.next(nil)
}

// learn takes in results, and in virtual time leaves some of the newest.
func (s *Search) learn(leave int) {
	left, held := len(s.unlearned), false
	s.unlearned = slices.DeleteFunc(s.unlearned, func(t *trial) bool {
		if held = !t.done || s.virtual && (held || left <= leave); held {
			return false
		}
		left--
		known := len(s.states)
		if t.digest.Injected && !t.borrowed {
			s.injected++
		}
		s.code.Add(t.digest.Code)
		for _, state := range t.digest.States {
			s.states[state] = true
		}
		s.known.learn(t)
		s.systematic.learn(t)
		if edit := s.fieldSearch.learn(t); edit != nil {
			s.randomSearch.generator.Edits = append(s.randomSearch.generator.Edits, *edit)
			// No other shard has this field.
			s.systematic.addPoints(t, s.randomSearch.generator, Shard{})
		}
		s.randomSearch.learn(t, len(s.states)-known)
		t.digest = probe.Digest{}
		return true
	})
	s.progress.states.Store(int64(len(s.states)))
}

// runTrial makes a trial's run. Only one that fails writes files, into a folder of its own.
func (s *Search) runTrial(ctx context.Context, t *trial) {
	if t.kind != "" && s.isLate() {
		return
	}
	scenario := *t.scenario
	if scenario.Seed = t.seed; t.seed == defaultSeed {
		scenario.Seed = 0
	}
	t.scenario, t.folder = &scenario, filepath.Join(s.scratch, strconv.FormatInt(s.folders.Add(1), 10))
	t.run = s.execute(ctx, conformance.Job{
		Scenario: t.scenario, Seed: t.seed, Out: t.folder, Keep: conformance.KeepFailures,
		Taps: probe.Taps{Digest: &t.digest},
	})
	if ctx.Err() != nil && t.run.Verdict == reports.Error {
		t.run.Verdict = ""
	}
}
