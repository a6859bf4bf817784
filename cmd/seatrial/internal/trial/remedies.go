package trial

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
)

// remedy is a change that may get the operator further.
type remedy struct {
	// what says what was changed.
	what string
	// apply reports whether the change is worth a run. If again is set, it is called for as long as it is.
	apply func(*scaffold.Draft, *sight) bool
	again bool
	// opens says that a new sort of call to members is enough to keep the change, since more may be needed after it.
	opens bool
}

const (
	// maxRounds bounds one remedy, maxAlternatives the remedies of one sort, and maxRuns all of them together.
	maxRounds       = 6
	maxAlternatives = 3
	maxRuns         = 40
)

func first[T any](alternatives []T) []T {
	return alternatives[:min(maxAlternatives, len(alternatives))]
}

// improve keeps each remedy that gets the operator further, until none is left.
func (t *trial) improve() {
	tried, known := map[string]bool{}, t.growth.sorts()
	for t.runs < maxRuns && t.err == nil {
		// What the run itself points to comes first, and blind changes last.
		remedies := slices.Concat(t.startRemedies(), t.groupRemedies(), t.protocolRemedies(), t.memberRemedies(),
			t.replyRemedies(), t.roleRemedies(), t.switchRemedies(), t.sampleRemedies())
		i := slices.IndexFunc(remedies, func(r remedy) bool { return !tried[r.what] })
		if i < 0 {
			return
		}
		r := remedies[i]
		tried[r.what] = true
		draft, seen := t.attempt(r)
		opened := slices.ContainsFunc(seen.sorts(), func(sort string) bool { return !slices.Contains(known, sort) })
		if was := t.growth.stage(); seen.stage() > was || seen.stage() == was && r.opens && opened {
			*t.draft, t.growth, known = *draft, seen, append(known, seen.sorts()...)
			t.say(r.what)
			clear(tried)
		}
	}
}

// attempt returns the draft with a remedy, and what it showed. It takes back a round that makes the operator crash,
// since that crash would be blamed on the operator, and may be the fault of a reply that no real member gives.
func (t *trial) attempt(r remedy) (*scaffold.Draft, *sight) {
	draft, seen := t.draft, t.growth
	for round := 0; round == 0 || r.again && round < maxRounds; round++ {
		changed := clone(draft)
		if !r.apply(changed, seen) {
			break
		}
		next := t.grow(changed)
		if next.panicked && !seen.panicked && seen.stage() >= created {
			break
		}
		draft, seen = changed, next
	}
	return draft, seen
}

var (
	unknownFlag = regexp.MustCompile(`(?:unknown (?:long )?flag:?|not defined:) '?--?([-\w.]+)`)
	// unknownKind matches client-go's error, also where a log has escaped its quotes.
	unknownKind = regexp.MustCompile(`no matches for kind \\*"(\w+)\\*" in version \\*"([-\w]+\.[-\w.]+)/(\w+)`)
)

// startRemedies give the operator what it lacks in its surroundings.
func (t *trial) startRemedies() []remedy {
	if t.growth.stage() >= calm {
		return nil
	}
	return []remedy{
		{what: "left out flags that the program refuses", again: true, apply: func(d *scaffold.Draft, s *sight) bool {
			match := unknownFlag.FindStringSubmatch(s.Log)
			return match != nil && d.DropFlag(match[1])
		}},
		{what: "installed stand-ins for other projects' CRDs", again: true, apply: addAbsentKinds},
		{what: "it needs a pod's files or the cluster's names", opens: true, apply: func(d *scaffold.Draft, _ *sight) bool {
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
	}
}

func addAbsentKinds(d *scaffold.Draft, s *sight) (added bool) {
	for _, match := range unknownKind.FindAllStringSubmatch(s.Log, -1) {
		kind := schema.GroupVersionKind{Kind: match[1], Group: match[2], Version: match[3]}
		if s.stage() < calm && !slices.ContainsFunc(d.Seen.AbsentKinds, func(known schema.GroupVersionKind) bool {
			return known.GroupKind() == kind.GroupKind()
		}) {
			d.Seen.AbsentKinds, added = append(d.Seen.AbsentKinds, kind), true
		}
	}
	return added
}

func (t *trial) memberRemedies() []remedy {
	return []remedy{{what: "gave its calls to members empty answers", again: true, opens: true,
		apply: func(d *scaffold.Draft, s *sight) bool { return s.stage() < settled && noteCalls(d, s, true) }}}
}

// skipsDatabase matches a flag that keeps an operator out of the database.
var skipsDatabase = regexp.MustCompile(`(?i)^(no|disable|skip|without)[-_.]?(database|db|sql)`)

// switchRemedies turn off the parts of an operator that a run cannot serve.
func (t *trial) switchRemedies() (all []remedy) {
	if t.growth.stage() >= calm {
		return nil
	}
	for _, f := range t.draft.Code.Flags(t.draft.Subcommand()) {
		if f.IsBool && skipsDatabase.MatchString(f.Name) {
			all = append(all, remedy{what: "gave it --" + f.Name, apply: func(d *scaffold.Draft, s *sight) bool {
				d.SetFlag(f.Name, "true")
				d.Missing = append(d.Missing, "with --"+f.Name+", what it does inside the database goes untested")
				return s.stage() >= running
			}})
		}
	}
	return append(all, remedy{what: "turned its webhooks off", apply: func(d *scaffold.Draft, s *sight) bool {
		had := len(d.Webhooks) > 0
		if !d.TurnOffWebhooks() {
			d.Webhooks = nil
			for _, arg := range d.Args {
				if strings.Contains(arg, "${WEBHOOK_") {
					d.DropFlag(scaffold.FlagName(arg))
				}
			}
		}
		return had && s.stage() < grown
	}})
}

// sampleRemedies take back a guess about the resource.
func (t *trial) sampleRemedies() (all []remedy) {
	reached := t.growth.stage()
	for _, size := range first(t.draft.Sample.OtherSizes) {
		all = append(all, remedy{what: "took " + size + " as the size", apply: func(d *scaffold.Draft, _ *sight) bool {
			d.Sample.Replicas, d.Sample.ReplicasWhy, d.Sample.OtherSizes, d.Seen.Groups = size, "Seen", nil, nil
			return reached == running || reached == created
		}})
	}
	for _, other := range first(t.draft.OtherSamples) {
		all = append(all, remedy{what: "took the sample in " + other.File, apply: func(d *scaffold.Draft, _ *sight) bool {
			d.Sample, d.Seen.OtherSample, d.Seen.Groups = other, true, nil
			return reached >= started && reached < calm && other.File != ""
		}})
	}
	return all
}
