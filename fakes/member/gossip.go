package member

// maxGossipers is the size up to which a change wakes every member, so that each hears of it after a latency of its
// own. That costs a step for each pair of members. In a larger fleet a member list spreads at once, and a change wakes
// only the members that might act on it.
const maxGossipers = 16

func (f *Fleet) isLarge() bool { return len(f.running) > maxGossipers }

// announce tells the others that a member has started, stopped or changed.
func (f *Fleet) announce(m *fake) {
	if f.isLarge() {
		f.spreadMemberList(m)
	}
	f.wakeConcerned(m)
}

// wakeConcerned also wakes one member, which may be nil, whatever it waits for.
func (f *Fleet) wakeConcerned(changed *fake) {
	for _, m := range f.running {
		if !f.isLarge() || m == changed || m.process.awaitsOthers() {
			m.wake()
		}
	}
}

func (f *Fleet) spreadMemberList(from *fake) {
	// Nearly all peers share one list, so it is merged only once.
	var before, after []ListEntry
	told := &from.volume.saved
	for _, peer := range f.running {
		saved := &peer.volume.saved
		if told.Database == "" || saved.Database != told.Database || !from.reaches(peer) {
			continue
		}
		if after == nil || !sameEntries(saved.MemberList, before) {
			heard, _ := saved.mergedWith([]PersistentState{*told})
			before, after = saved.MemberList, heard.MemberList
		}
		saved.MemberList, peer.process.saved.MemberList = after, after
	}
}

// awaitsOthers reports whether a change to a peer or to the StatefulSet might give the next Step something to do.
func (p *Process) awaitsOthers() bool {
	moving := p.saved.Phase == Joining || p.saved.Phase == Leaving
	return moving && !p.working || p.readsPeers || p.spec.Quorum == ForReadiness || p.spec.Primary != nil
}
