package member

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/fakes/member/replication"
)

// Info is a member as it, or a peer, knows it.
type Info struct {
	// ID lasts as long as the member's volume, and Index is the member's place in its group.
	ID    string `json:"id"`
	Group string `json:"group"`
	Index int    `json:"index"`
	// Name and Address are those of the member's pod. A member that does not answer has no address.
	Name    string `json:"name"`
	Address string `json:"address"`
	// Database is the ID of the member that founded its cluster.
	Database string `json:"database"`
	Phase    Phase  `json:"phase"`
	// Up says that the member answers.
	Up bool `json:"up"`
	// Status is empty unless the member answers, and members have roles.
	replication.Status
}

// State is what a member knows at one moment.
type State struct {
	Member Info `json:"member"`
	// Members lists, by group and index, this member, the members that are joining, and all that ever joined.
	Members []Info `json:"members"`
	// Settings is the JSON object that the cluster remembers.
	Settings json.RawMessage `json:"settings"`

	view View
}

// State is what a member with that saved state knows, given this view.
func (v View) State(saved PersistentState) State {
	state := State{Member: v.info(saved), Settings: v.memory(saved).settings(), view: v}
	state.Members = []Info{state.Member}
	for _, peer := range v.Peers {
		if peer.Phase != "" && saved.mayShareCluster(peer) {
			state.Members = append(state.Members, v.info(peer))
		}
	}
	listed := make(map[string]bool, len(state.Members))
	for i := range state.Members {
		listed[state.Members[i].ID] = true
	}
	for _, entry := range saved.MemberList {
		if !listed[entry.ID] {
			silent := Info{ID: entry.ID, Group: entry.Group, Index: entry.Index, Name: entry.Name,
				Database: saved.Database, Phase: Joined}
			if entry.Left {
				silent.Phase = Left
			}
			state.Members = append(state.Members, silent)
		}
	}
	slices.SortFunc(state.Members, func(a, b Info) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID))
	})
	return state
}

func (v View) info(m PersistentState) Info {
	return Info{ID: m.ID, Group: m.Group, Index: m.Index, Name: m.Name, Address: m.Address, Database: m.Database,
		Phase: m.Phase, Up: true,
		Status: v.Roles.status(m.Name)}
}

func (i Info) fields() map[string]any {
	return map[string]any{"id": i.ID, "group": i.Group, "index": i.Index, "name": i.Name, "address": i.Address,
		"database": i.Database,
		"phase":    string(i.Phase), "up": i.Up,
		"role": string(i.Role), "follows": i.Follows, "upstream": i.Upstream, "linked": i.Linked, "position": i.Position}
}
