package kind

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/kind/internal/chaosmesh"
	membernode "github.com/seatrial/seatrial/fakes/member/node"
	"github.com/seatrial/seatrial/internal/kube"
)

// observe hides Chaos Mesh's bookkeeping and the operator's own pod from the run.
func (s *session) observe(change kube.Change) {
	if _, isOperator := change.Object.GetLabels()[operatorLabel]; isOperator || chaosmesh.Owns(kube.KindOf(change.Object)) {
		return
	}
	// What a member did comes before what it then reported.
	s.journal.drain()
	s.view.apply(change)
	s.run.Watch.Changed(change)
	s.wake()
}

func (s *session) wake() {
	select {
	case s.news <- struct{}{}:
	default:
	}
}

func (s *session) gap(kind schema.GroupVersionKind) {
	if !chaosmesh.Owns(kind) {
		s.run.Watch.Gap(kind)
	}
}

// follow applies the faults to pods as they come and go.
func (s *session) follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.news:
		}
		s.mu.Lock()
		err := s.syncFaults(ctx)
		s.mu.Unlock()
		if err != nil && ctx.Err() == nil {
			s.run.Fail(err)
			return
		}
	}
}

// journal passes the members' entries on to the run.
type journal struct {
	folder membernode.Folder
	run    clusters.Run

	mu     sync.Mutex
	offset int
	ended  bool
}

func (j *journal) follow(ctx context.Context) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for ctx.Err() == nil {
		<-ticker.C
		j.drain()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ended = true
}

func (j *journal) drain() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return
	}
	entries, next, err := j.folder.Journal(j.offset)
	j.offset = next
	for _, entry := range entries {
		if entry.Failure != "" {
			j.run.Fail(fmt.Errorf("member %s: %s", entry.Event.Pod, entry.Failure))
		} else {
			j.run.Journal(entry.At, entry.Event)
		}
	}
	if err != nil {
		j.ended = true
		j.run.Fail(fmt.Errorf("reading the members' journal: %w", err))
	}
}
