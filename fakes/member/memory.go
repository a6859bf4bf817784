package member

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// Memory is what the operator has told the cluster as a whole. Any member takes a change, and passes it on to its
// peers. Of two copies of a part, the one with the higher version counts.
type Memory struct {
	Settings json.RawMessage `json:"settings,omitempty"`
	Version  int             `json:"version,omitempty"`
	// Decommissions has the last word on each member that was ever asked to leave, sorted by member.
	Decommissions []Decommission `json:"decommissions,omitempty"`
}

// Decommission is a request that a member leave.
type Decommission struct {
	// Member is an ID, or a pod's name where members rejoin.
	Member string `json:"member"`
	// Version counts the requests and their withdrawals, so it is odd while the request stands.
	Version int `json:"version"`
}

func (m Memory) search(member string) (int, bool) {
	return slices.BinarySearchFunc(m.Decommissions, member, func(d Decommission, member string) int {
		return cmp.Compare(d.Member, member)
	})
}

// decommission returns the last word on a member. Its version is 0 if there is none.
func (m Memory) decommission(member string) Decommission {
	if i, ok := m.search(member); ok {
		return m.Decommissions[i]
	}
	return Decommission{Member: member}
}

func (d Decommission) stands() bool { return d.Version%2 == 1 }

// withdrawn returns m with no standing request that a member leave.
func (m Memory) withdrawn(member string) Memory {
	if request := m.decommission(member); request.stands() {
		request.Version++
		m, _ = m.mergedWith(Memory{Decommissions: []Decommission{request}})
	}
	return m
}

// mergedWith returns the newest of both, and whether that differs from m. It changes neither.
func (m Memory) mergedWith(other Memory) (merged Memory, changed bool) {
	if other.Version > 0 && cmp.Or(other.Version-m.Version, bytes.Compare(other.Settings, m.Settings)) > 0 {
		m.Settings, m.Version, changed = other.Settings, other.Version, true
	}
	for _, d := range other.Decommissions {
		switch i, known := m.search(d.Member); {
		case !known:
			m.Decommissions, changed = slices.Insert(slices.Clone(m.Decommissions), i, d), true
		case m.Decommissions[i].Version < d.Version:
			m.Decommissions, changed = slices.Clone(m.Decommissions), true
			m.Decommissions[i] = d
		}
	}
	return m, changed
}

// memory is the newest that a member and its peers have, so that a call to one is at once seen by a call to another.
func (v View) memory(saved PersistentState) Memory {
	memory := saved.Memory
	for _, peer := range v.Peers {
		if saved.mayShareCluster(peer) {
			memory, _ = memory.mergedWith(peer.Memory)
		}
	}
	return memory
}

func (p *Process) learn(view View, news Memory) error {
	next := p.saved
	next.Memory, _ = view.memory(next).mergedWith(news)
	return p.transition(next, "")
}

// remember applies a merge patch, which may be nil, to the settings.
func (p *Process) remember(view View, patch json.RawMessage) error {
	if patch == nil {
		return nil
	}
	memory := view.memory(p.saved)
	settings, err := jsonpatch.MergePatch(memory.settings(), patch)
	if err == nil && !bytes.HasPrefix(settings, []byte("{")) {
		err = jsonpatch.ErrBadJSONPatch
	}
	if err != nil {
		return fmt.Errorf("remember must be a mapping, and is %.100s: %w", patch, err)
	}
	return p.learn(view, Memory{Settings: settings, Version: memory.Version + 1})
}

func (m Memory) settings() json.RawMessage {
	if m.Settings == nil {
		return json.RawMessage("{}")
	}
	return m.Settings
}

// noteDecommission records a request to leave or to stay. The member that it falls on may be down, and then learns of
// it later. It reports false for a request that changes nothing.
func (p *Process) noteDecommission(view View, state State, e Effect) (bool, error) {
	m, known := state.find(func(m Info) bool { return m.Name == e.On })
	switch {
	case p.spec.Rejoins:
	case !known:
		return false, fmt.Errorf("%w: %s is no member", ErrRefused, e.On)
	case e.Does == Stay && m.Phase == Left:
		return false, fmt.Errorf("%w: %s has already left", ErrRefused, e.On)
	}
	request := view.memory(p.saved).decommission(p.spec.knownAs(m.ID, e.On))
	if request.stands() == (e.Does == Leave) {
		return false, nil
	}
	request.Version++
	return true, p.learn(view, Memory{Decommissions: []Decommission{request}})
}

// knownAs is how a Decommission names a member. A drain goes by name, and so outlasts the member's volume.
func (s Spec) knownAs(id, pod string) string {
	if s.Rejoins {
		return pod
	}
	return id
}
