package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/sim/trace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) Folder {
	folder := Folder(filepath.Join(t.TempDir(), "namespace"))
	must(t, folder.Make())
	return folder
}

func TestJournalKeepsHalfALineForLater(t *testing.T) {
	folder := newFolder(t)
	must(t, folder.note(Entry{Event: trace.Member{Act: trace.Booted}}))
	must(t, folder.note(Entry{Event: trace.Member{Act: trace.Joining}}))
	whole, err := os.ReadFile(folder.path("journal"))
	must(t, err)

	offset := 0
	for i, want := range []trace.MemberAct{trace.Booted, trace.Joining} {
		must(t, store(folder.path("journal"), whole[:len(whole)-1+i]))
		var entries []Entry
		entries, offset, err = folder.Journal(offset)
		if err != nil || len(entries) != 1 || entries[0].Event.Act != want {
			t.Fatalf("read %d: got %v, %v; want only %s", i, entries, err, want)
		}
	}
}

func TestAMemberThatMayNotStartDoesNothing(t *testing.T) {
	terminated, cancel := context.WithCancel(t.Context())
	cancel()
	for name, test := range map[string]struct {
		ctx   context.Context
		order Order
		want  error
	}{
		"crashing":            {t.Context(), Order{CrashAtStart: true}, errCrash},
		"deleted, while held": {terminated, Order{Member: fault.Member{HoldPending: true}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			h := &host{uid: "pod", folder: newFolder(t)}
			test.order.Data = t.TempDir()
			must(t, h.folder.Give(Orders{Pods: map[types.UID]Order{h.uid: test.order}}))
			if err := h.run(test.ctx); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
			entries, _, err := h.folder.Journal(0)
			must(t, err)
			if files, _ := os.ReadDir(test.order.Data); len(entries)+len(files) > 0 {
				t.Errorf("it left %v in the journal and %v on its volume", entries, files)
			}
		})
	}
}

func TestFirstOnlyWhileNoVolumeServes(t *testing.T) {
	folder := newFolder(t)
	old, fresh := &host{folder: folder, order: Order{Volume: "old"}}, &host{folder: folder, order: Order{Volume: "fresh"}}
	for _, test := range []struct {
		name    string
		old     member.PersistentState
		volumes []types.UID
		want    bool
	}{
		{"the other is joining", member.PersistentState{Phase: member.Joining}, []types.UID{"old", "fresh"}, true},
		{"the other has joined", member.PersistentState{Phase: member.Joined, Database: "a"},
			[]types.UID{"old", "fresh"}, false},
		{"its volume is gone", member.PersistentState{Phase: member.Joined, Database: "a"}, []types.UID{"fresh"}, true},
		{"it has left", member.PersistentState{Phase: member.Left, Database: "a"}, []types.UID{"old", "fresh"}, true},
	} {
		must(t, errors.Join(old.Save(test.old), folder.Give(Orders{Volumes: test.volumes})))
		first, release, err := fresh.claimFirst()
		must(t, err)
		release()
		if first != test.want {
			t.Errorf("%s: first is %v", test.name, first)
		}
	}
}
