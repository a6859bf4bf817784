package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
)

// A tally counts what was asked of the real server, and what it answered.
type tally struct {
	requests int
	// byKind, byVerb and byFeature count the requests by their status.
	byKind, byVerb, byFeature table
	// byEvent counts watch events by their type.
	byEvent map[string]int
}

type table map[string]map[int]int

// features are found in the text of a step.
var features = []string{
	"dryRun", "fieldValidation=Strict", "force=true", "preconditions", "propagationPolicy", "labelSelector",
	"fieldSelector", "limit=", "continue=",
	"resourceVersionMatch=Exact", "sendInitialEvents", "/status", "/scale", "/binding", "/eviction",
}

func newTally() *tally {
	return &tally{byKind: table{}, byVerb: table{}, byFeature: table{}, byEvent: map[string]int{}}
}

func (t *tally) request(s step, at place, protobuf bool, a answer) {
	if s.isLandmark() {
		return
	}
	t.requests++
	verb := s.verb
	if at.name == "" && (verb == http.MethodGet || verb == http.MethodDelete) {
		verb += " collection"
	}
	t.byKind.add(at.kind.Kind+" "+at.kind.GroupVersion().String(), a.Code)
	t.byVerb.add(verb, a.Code)
	for _, feature := range features {
		if strings.Contains(s.path+s.body, feature) {
			t.byFeature.add(feature, a.Code)
		}
	}
	if protobuf && wireScheme.Recognizes(at.kind) {
		t.byFeature.add("protobuf", a.Code)
	}
	if _, isPatch := patchTypes[verb]; a.unchanged && (isPatch || verb == http.MethodPut || verb == verbEdit) {
		t.byFeature.add("no-op update", a.Code)
	}
	switch message := fmt.Sprint(a.Body["message"]); {
	case strings.Contains(message, "immutable") || strings.Contains(message, "may not change") ||
		strings.Contains(message, "are forbidden"):
		t.byFeature.add("immutable field", a.Code)
	case strings.Contains(message, "too many replicas"):
		t.byFeature.add("CEL rule", a.Code)
	}
}

func (t *tally) events(events []event) {
	for _, e := range events {
		t.byEvent[e.Type]++
	}
}

func (t table) add(row string, code int) {
	if t[row] == nil {
		t[row] = map[int]int{}
	}
	t[row][code]++
}

// succeeded counts a row's requests that got a 2xx.
func (t table) succeeded(row string) int {
	return t[row][http.StatusOK] + t[row][http.StatusCreated] + t[row][http.StatusAccepted]
}

func (t *tally) String() string {
	totals := table{}
	for _, row := range t.byVerb {
		for code, n := range row {
			for range n {
				totals.add("all", code)
			}
		}
	}
	codes := slices.Sorted(maps.Keys(totals["all"]))
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, rows := range []table{t.byKind, t.byVerb, t.byFeature, totals} {
		for _, code := range codes {
			fmt.Fprint(w, "\t", code)
		}
		for _, name := range slices.Sorted(maps.Keys(rows)) {
			fmt.Fprint(w, "\n", name)
			for _, code := range codes {
				fmt.Fprint(w, "\t", rows[name][code])
			}
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush()
	return fmt.Sprintf("%s%d requests; watch events: %v", &text, t.requests, t.byEvent)
}
