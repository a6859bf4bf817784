package trace

import (
	"encoding/json"
	"net/http"
	"strings"
)

// migrateFormat1 fills in what format 1 said only by the names of clusters, steps and faults.
// The header keeps its format, so that a reader can tell which release wrote the trace.
func (t *Trace) migrateFormat1() {
	t.Header.RealNodes = t.Header.Cluster == "kind"
	var promises struct{ Members format1Members }
	_ = json.Unmarshal(t.Header.Promises, &promises) // the judge reports promises that cannot be read
	for _, e := range t.Events {
		if e.Step != nil {
			e.Step.GrowsVolumes = e.Step.Text == "change: grow-volume"
		}
		if c := e.Call; c != nil {
			c.NoBackend = c.Code == 0 && c.Method != "LOOKUP" && strings.Contains(c.Pod, ".svc")
			does, declared := promises.Members.answer(c)
			c.Undeclared = !declared && (c.Code == http.StatusNotFound || c.NoBackend)
			if does != "" && c.Arrived() {
				c.Effects = []Effect{{Does: does, On: c.Pod}}
			}
		}
		if f := e.Fault; f != nil {
			f.Traits = FaultTraits{
				HindersOperator: f.Member == nil || f.Kind == "member-errors",
				StalesView:      f.Kind == "watch-lag" || strings.HasPrefix(f.Kind, "api-"),
				BlocksStart:     f.Kind == "no-room" || f.Kind == "crashloop" || f.Variant == "pending",
				AndAbove:        f.Kind == "no-room",
				DeletesPod:      f.Kind == "kill-pod" || f.Kind == "lose-node",
				CutsOff:         f.Kind == "partition" || f.Kind == "lose-node",
				RemoteOnly:      f.Kind == "remote",
				Permanent:       f.Variant == "gone",
			}
		}
	}
}

// format1Members is what the target declared. Format 1 did not record what a call did, so it is looked up here.
type format1Members struct {
	HTTP []struct {
		Method, Path string
		Does         Action
	}
	Exec []struct {
		Contains string
		Does     Action
	}
}

func (m format1Members) answer(c *Call) (does Action, declared bool) {
	if c.Method == "exec" {
		for _, command := range m.Exec {
			if strings.Contains(c.Path, command.Contains) {
				return command.Does, true
			}
		}
		return "", false
	}
	switch c.Path {
	case "/seatrial/leave":
		return Leave, true
	case "/seatrial/state", "/seatrial/exec":
		return "", true
	}
	for _, route := range m.HTTP {
		prefix, open := strings.CutSuffix(route.Path, "*")
		if route.Method == c.Method && (route.Path == c.Path || open && strings.HasPrefix(c.Path, prefix)) {
			return route.Does, true
		}
	}
	return "", false
}
