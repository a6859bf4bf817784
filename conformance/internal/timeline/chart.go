package timeline

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/story"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// chart is what the script draws. It speaks of events by their index in the trace.
type chart struct {
	Events  []event   `json:"events,omitempty"`
	Faults  []*fault  `json:"faults,omitempty"`
	Members []*member `json:"members,omitempty"`
	Sizes   []size    `json:"sizes,omitempty"`
	Marks   []mark    `json:"marks,omitempty"`
	Log     []Output  `json:"log,omitempty"`
}

type event struct {
	Seconds float64 `json:"at"`
	Who     string  `json:"who"`
	What    string  `json:"what"`
	Routine bool    `json:"routine,omitempty"`
	// Kind is step, outcome, missed, write, refused or process, if the event has a mark in the scenario's or the
	// operator's lane; and ack or lost for the client's.
	Kind string `json:"kind,omitempty"`
	// Pod is the member in whose lane it is.
	Pod string `json:"pod,omitempty"`
	// Before is the last change to the same object.
	Before *int `json:"before,omitempty"`
}

type fault struct {
	Text  string `json:"text"`
	Armed int    `json:"armed"`
	Fired *int   `json:"fired,omitempty"`
	Ended *int   `json:"ended,omitempty"`
}

type member struct {
	Pod    string  `json:"pod"`
	Phases []phase `json:"phases"`
	Roles  []role  `json:"roles,omitempty"`
}

type phase struct {
	From  int    `json:"from"`
	State string `json:"state"`
}

type size struct {
	From   int `json:"from"`
	Wanted int `json:"wanted"`
	Ready  int `json:"ready"`
}

// mark is the event at fault or, unless Blamed, the one at which something had not happened.
type mark struct {
	Invariant string `json:"invariant"`
	Event     int    `json:"event"`
	Blamed    bool   `json:"blamed"`
}

// drawing is a chart in the making.
type drawing struct {
	chart
	state   *model.State
	faults  map[int]*fault
	members map[string]*member
	ready   sets.Set[string]
	changed map[types.UID]int
	roles   map[string][]role
	writes  writes
}

func draw(t *trace.Trace, culprits []*trace.Event) chart {
	if t == nil {
		return chart{}
	}
	s, err := model.New(t.Header)
	if err != nil {
		return chart{} // the verdict has the same error
	}
	d := drawing{state: s, faults: map[int]*fault{}, members: map[string]*member{}, changed: map[types.UID]int{}}
	d.roles, d.writes.acks = map[string][]role{}, map[int]*trace.Ack{}
	d.ready = sets.New[string]()
	d.Events = make([]event, 0, len(t.Events))
	// The members are drawn as an event left them, which is known when the next one comes.
	trackLast := func(i int) {
		if i >= 0 && (t.Events[i].Change != nil || t.Events[i].Member != nil) {
			d.trackMembers(i, &t.Events[i])
		}
	}
	for i, e := range s.Replay(t.Events) {
		trackLast(i - 1)
		if d.addEvent(i, e, slices.Contains(culprits, e.Event)); e.Fault != nil {
			d.trackFault(i, e.Fault)
		}
		d.trackRole(i, e)
	}
	trackLast(len(t.Events) - 1)
	d.markLostWrites()
	for pod, lane := range d.members {
		lane.Roles = d.roles[pod]
	}
	d.Members = slices.SortedFunc(maps.Values(d.members), func(a, b *member) int {
		setA, ordinalA, _ := kube.SplitOrdinal(a.Pod)
		setB, ordinalB, _ := kube.SplitOrdinal(b.Pod)
		return cmp.Or(cmp.Compare(setA, setB), cmp.Compare(ordinalA, ordinalB))
	})
	return d.chart
}

func (d *drawing) addEvent(i int, e model.Transition, atFault bool) {
	drawn := event{Seconds: e.At.Seconds()}
	drawn.Who, drawn.What, drawn.Routine = story.Describe(d.state, e, atFault)
	if !drawn.Routine {
		drawn.Kind = kindOf(e.Event, atFault)
	}
	if e.Member != nil {
		drawn.Pod = e.Member.Pod
	}
	if e.Change != nil {
		obj := e.Change.Object
		if before, known := d.changed[obj.GetUID()]; known {
			drawn.Before = &before
		}
		d.changed[obj.GetUID()] = i
		if _, isPod := obj.(*corev1.Pod); isPod {
			drawn.Pod = obj.GetName()
		}
	}
	d.Events = append(d.Events, drawn)
}

func kindOf(e *trace.Event, atFault bool) string {
	switch {
	case e.Step != nil:
		return "step"
	case e.Outcome != nil && e.Outcome.Met:
		return "outcome"
	case e.Outcome != nil:
		return "missed"
	case e.Process != nil:
		return "process"
	case e.Actor != trace.ByOperator:
		return ""
	case e.Request != nil && !atFault, e.Call != nil && (e.Call.Code == 0 || e.Call.Code >= 400):
		return "refused"
	}
	return "write"
}

func (d *drawing) trackFault(i int, change *trace.Fault) {
	f := d.faults[change.ID]
	if f == nil {
		f = &fault{Text: change.Text, Armed: i}
		d.faults[change.ID], d.Faults = f, append(d.Faults, f)
	}
	if change.State == trace.Fired && f.Fired == nil {
		f.Fired = &i
	} else if change.State == trace.Ended && f.Ended == nil {
		f.Ended = &i
	}
}

// trackMembers looks only at the members that an event can have changed, since there may be hundreds.
func (d *drawing) trackMembers(i int, e *trace.Event) {
	if e.Member != nil {
		d.trackMember(i, e.Member.Pod)
	} else if obj := e.Change.Object; kube.KindOf(obj) == kube.PodKind {
		d.trackMember(i, obj.GetName())
	} else if e.Change.Type != watch.Modified && (kube.KindOf(obj) == kube.StatefulSetKind || d.state.Resource.Is(obj)) {
		for _, m := range d.state.Members.All() {
			d.trackMember(i, m.Name)
		}
		for pod := range d.members {
			d.trackMember(i, pod)
		}
	}
	now := size{From: i, Wanted: d.state.Resource.DesiredSize(), Ready: d.ready.Len()}
	if n := len(d.Sizes); n == 0 || d.Sizes[n-1].Wanted != now.Wanted || d.Sizes[n-1].Ready != now.Ready {
		d.Sizes = append(d.Sizes, now)
	}
}

func (d *drawing) trackMember(i int, pod string) {
	m := d.state.Members.InPod(pod)
	if d.ready.Delete(pod); m != nil && m.Available() {
		d.ready.Insert(pod)
	}
	if d.members[pod] == nil && !m.Is("gone") {
		d.members[pod] = &member{Pod: pod}
	}
	if lane := d.members[pod]; lane != nil {
		if n := len(lane.Phases); n == 0 || lane.Phases[n-1].State != m.Phase() {
			lane.Phases = append(lane.Phases, phase{From: i, State: m.Phase()})
		}
	}
}
