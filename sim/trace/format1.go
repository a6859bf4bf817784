package trace

import "strings"

// migrateFormat1 fills in what format 1 said only by the names of clusters, steps and faults.
// The header keeps its format, so that a reader can tell which release wrote the trace.
func (t *Trace) migrateFormat1() {
	t.Header.RealNodes = t.Header.Cluster == "kind"
	for _, e := range t.Events {
		if e.Step != nil {
			e.Step.GrowsVolumes = e.Step.Text == "change: grow-volume"
		}
		if c := e.Call; c != nil {
			c.NoBackend = c.Code == 0 && c.Method != "LOOKUP" && strings.Contains(c.Pod, ".svc")
		}
		if f := e.Fault; f != nil {
			f.Traits = FaultTraits{
				HindersOperator: f.Member == nil || f.Kind == "member-errors",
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
