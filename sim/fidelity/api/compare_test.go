package api_test

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	. "github.com/onsi/gomega"
)

// sequenceLimit ends a watch that a real server never finishes.
const sequenceLimit = 2 * time.Minute

// A difference is the first disagreement in a sequence.
type difference struct {
	// at is the index of the step.
	at   int
	text string
}

var namespacesUsed int

// compare plays a sequence on kube-apiserver and on a model, and tells count what the real server did.
func compare(ctx context.Context, q sequence, model server, count *tally) *difference {
	ctx, cancel := context.WithTimeout(ctx, sequenceLimit)
	defer cancel()
	namespacesUsed++
	namespace := fmt.Sprint("run", namespacesUsed)
	actual, simulated := newPlayer(kubernetes, namespace, q.protobuf), newPlayer(model, namespace, q.protobuf)
	for _, p := range []*player{actual, simulated} {
		Expect(p.play(ctx, createNamespace).Code).To(Equal(http.StatusCreated))
	}
	var watches []func() *difference
	for i, s := range q.steps {
		var want, got answer
		switch {
		case s.isWatch():
			var wantEvents, gotEvents func() []event
			want, wantEvents = actual.watch(ctx, s)
			got, gotEvents = simulated.watch(ctx, s)
			watches = append(watches, func() *difference {
				events := wantEvents()
				count.events(events)
				return differ(i, s, events, gotEvents())
			})
		case s.verb == verbCompact:
			actual.play(ctx, s)
			simulated.play(ctx, s)
			continue
		case s.verb == verbAwait:
			actual.await(ctx, s)
			continue
		default:
			want, got = actual.play(ctx, s), simulated.play(ctx, s)
		}
		count.request(s, actual.locate(s), q.protobuf, want)
		messages := fmt.Sprintf("real: %.600v\nsimulated: %.600v\n", want.Body["message"], got.Body["message"])
		if want.Code != got.Code || s.code != 0 && s.code != want.Code {
			return &difference{i, fmt.Sprintf("%sreal %d, simulated %d\n%s", s, want.Code, got.Code, messages)}
		}
		if want.Body == nil && want.Code == http.StatusNotFound {
			continue // a path that is not there has plain text for an answer
		}
		if d := differ(i, s, actual.masks.answer(want), simulated.masks.answer(got)); d != nil {
			if want.Code >= http.StatusBadRequest {
				d.text += messages
			}
			return d
		}
	}
	model.close() // so that a missing event is not waited for
	for _, read := range watches {
		if d := read(); d != nil {
			return d
		}
	}
	return nil
}

var createNamespace = step{verb: http.MethodPost, path: "/api/v1/namespaces", body: "metadata: {name: $ns}"}

func differ(at int, s step, want, got any) *difference {
	if reflect.DeepEqual(want, got) {
		return nil // much quicker than a diff
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(answer{})); diff != "" {
		return &difference{at, fmt.Sprintf("%s(- real, + simulated)\n%s", s, diff)}
	}
	return nil
}

// shrink drops steps, in runs of falling length, for as long as the two servers still disagree.
func shrink(ctx context.Context, q sequence, d *difference, model func() server) (sequence, *difference) {
	try := func(steps []step) bool {
		watching := slices.ContainsFunc(steps, step.isWatch)
		steps = slices.DeleteFunc(steps, func(s step) bool { return s.isLandmark() && !watching })
		found := compare(ctx, sequence{steps, q.protobuf}, model(), newTally())
		if found != nil {
			q.steps, d = steps, found
		}
		return found != nil
	}
	if !q.steps[d.at].isWatch() {
		try(slices.DeleteFunc(slices.Clone(q.steps[:d.at+1]), step.isWatch))
	}
	for length := max(1, len(q.steps)/2); length > 0; length /= 2 {
		for start := 0; start < len(q.steps); {
			end := min(start+length, len(q.steps))
			kept := slices.DeleteFunc(slices.Clone(q.steps[start:end]), func(s step) bool { return !s.isLandmark() })
			if len(kept) == end-start || !try(slices.Concat(q.steps[:start], kept, q.steps[end:])) {
				start = end
			}
		}
	}
	return q, d
}
