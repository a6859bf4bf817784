package trial

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/sim/trace"
)

// remedy is a change that may get the operator further.
type remedy struct {
	// what says what was changed.
	what string
	// apply reports whether there was something to change. If again is set, it is called for as long as there is.
	apply func(*scaffold.Draft, *sight) bool
	again bool
}

const (
	// maxRounds bounds one remedy, and maxAlternatives the other sizes and samples that are tried.
	maxRounds       = 6
	maxAlternatives = 3
)

// improve keeps each remedy that gets the operator further, until it settles or none is left.
func (t *trial) improve() {
	tried := map[string]bool{}
	for t.growth.stage() < settled && t.err == nil {
		remedies := t.remedies()
		i := slices.IndexFunc(remedies, func(r remedy) bool { return !tried[r.what] })
		if i < 0 {
			return
		}
		r, draft, seen := remedies[i], clone(t.draft), t.growth
		tried[r.what] = true
		for round := 0; round < maxRounds && seen.stage() < settled && (round == 0 || r.again) && r.apply(draft, seen); {
			seen, round = t.grow(draft), round+1
		}
		if seen.stage() > t.growth.stage() {
			*t.draft, t.growth = *draft, seen
			t.say(r.what)
			clear(tried)
		}
	}
}

var unknownFlag = regexp.MustCompile(`(?:unknown (?:long )?flag:?|not defined:) '?--?([-\w.]+)`)

func (t *trial) remedies() []remedy {
	all := []remedy{
		{what: "left out flags that the program refuses", again: true, apply: func(d *scaffold.Draft, s *sight) bool {
			match := unknownFlag.FindStringSubmatch(s.Log)
			return match != nil && d.DropFlag(match[1])
		}},
		{what: "it needs a pod's files or the cluster's names", apply: func(d *scaffold.Draft, _ *sight) bool {
			was := d.InCluster
			d.InCluster = "Seen: it gets further so"
			return was == ""
		}},
		{what: "left out its roles, which deny what it needs", apply: func(d *scaffold.Draft, s *sight) bool {
			d.RBAC, d.Missing = nil, append(d.Missing,
				"name its roles under operator.rbac; those that were found do not let it "+
					strings.Join(s.denied, ", "))
			return len(s.denied) > 0
		}},
		{what: "gave its calls to members empty answers", again: true, apply: func(d *scaffold.Draft, s *sight) bool {
			return t.noteCalls(d, s, true)
		}},
		{what: "turned its webhooks off", apply: func(d *scaffold.Draft, _ *sight) bool {
			had := len(d.Webhooks) > 0
			if !d.TurnOffWebhooks() {
				d.Webhooks = nil
				for _, arg := range d.Args {
					if strings.Contains(arg, "${WEBHOOK_") {
						d.DropFlag(scaffold.FlagName(arg))
					}
				}
			}
			return had
		}},
	}
	reached, sample := t.growth.stage(), t.draft.Sample
	for _, size := range sample.OtherSizes[:min(maxAlternatives, len(sample.OtherSizes))] {
		all = append(all, remedy{what: "took " + size + " as the size", apply: func(d *scaffold.Draft, _ *sight) bool {
			d.Sample.Replicas, d.Sample.ReplicasWhy, d.Sample.OtherSizes = size, "Seen", nil
			return reached == running || reached == created
		}})
	}
	for _, other := range t.draft.OtherSamples[:min(maxAlternatives, len(t.draft.OtherSamples))] {
		all = append(all, remedy{what: "took the sample in " + other.File, apply: func(d *scaffold.Draft, _ *sight) bool {
			d.Sample = other
			return reached >= started && other.File != ""
		}})
	}
	return all
}

// maxCalls bounds the entries, since paths may be endless.
const maxCalls = 20

// noteCalls adds an entry for each sort of call that had no answer, and reports whether any is new.
func (t *trial) noteCalls(d *scaffold.Draft, s *sight, answer bool) (added bool) {
	for _, c := range s.unanswered {
		call := scaffold.Call{Method: c.Method, Path: route(c.Path), Port: c.Port}
		if c.Method == execMethod {
			call = scaffold.Call{Path: command(c.Path)}
		} else if !slices.Contains(httpMethods, c.Method) || c.NoBackend || c.Port == 0 {
			continue
		}
		isKnown := func(known scaffold.Call) bool { known.Answered = false; return known == call }
		if len(d.Seen.Calls) < maxCalls && !slices.ContainsFunc(d.Seen.Calls, isKnown) {
			call.Answered, added = answer, true
			d.Seen.Calls = append(d.Seen.Calls, call)
		}
	}
	return added
}

const execMethod = "exec"

var (
	httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	// particular matches a word or a part of a path that names one member, unlike v1 or api2.
	particular = regexp.MustCompile(`-\d+\b|\d{3}|^\d+$|\d\.\d|seatrial-`)
)

// route leaves out the query, and all from the first part that differs between members.
func route(path string) string {
	path, _, _ = strings.Cut(path, "?")
	parts := strings.Split(path, "/")
	if i := slices.IndexFunc(parts, particular.MatchString); i > 0 {
		return strings.Join(parts[:i], "/") + "/*"
	}
	return path
}

// command is the start of a command line, up to the first word that differs between members.
func command(line string) string {
	const maxWords = 6
	line, _, _ = strings.Cut(line, "\n")
	words := strings.Split(line, " ")
	if i := slices.IndexFunc(words, particular.MatchString); i > 0 {
		words = words[:i]
	}
	return strings.Join(words[:min(maxWords, len(words))], " ")
}

// otherProtocols names the calls that no entry under http or exec could answer.
func otherProtocols(s *sight) (all []string) {
	for _, c := range s.unanswered {
		if c.Method == execMethod || slices.Contains(httpMethods, c.Method) || c.Method == trace.MethodLookup {
			continue
		}
		if what := fmt.Sprintf("%s %.40s", c.Method, c.Path); !slices.Contains(all, what) && len(all) < maxAlternatives {
			all = append(all, what)
		}
	}
	return all
}

func isStep(e trace.Event) bool { return e.Step != nil }
