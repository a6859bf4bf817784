package lockstep

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// Coverage has the content of the two files that "go tool covdata" reads.
type Coverage struct {
	// Meta is the same for every run of one binary, and empty unless it was asked for.
	Meta, Counters []byte
}

// KillWithCoverage is Kill for a program that was built with -cover and -covermode=atomic. It first gives the program
// one last turn, in which nothing that the program sends is passed on.
func (p *Process) KillWithCoverage(withMeta bool) (c Coverage, err error) {
	defer p.Kill()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return c, errors.New("the program has exited, and its counters are gone")
	}
	// Turn may still be passing on frames that lie in the old line's buffer.
	p.line = wire.Line{Socket: p.system}
	if !p.started {
		if _, err := p.exchange(); err != nil {
			return c, err
		}
	}
	// No request of the Mux has these IDs, since the harness's are odd.
	const metaID, countersID = 0, 2
	p.mux.Flush()
	if withMeta {
		p.mux.Send(wire.Frame{Kind: wire.CoverageMeta, ID: metaID})
	}
	p.mux.Send(wire.Frame{Kind: wire.CoverageCounters, ID: countersID})
	frames, err := p.exchange()
	if err == nil && withMeta {
		c.Meta, err = answerIn(frames, metaID)
	}
	if err == nil {
		c.Counters, err = answerIn(frames, countersID)
	}
	return c, err
}

func answerIn(frames []wire.Frame, id uint32) ([]byte, error) {
	i := slices.IndexFunc(frames, func(f wire.Frame) bool {
		return f.ID == id && (f.Kind == wire.Reply || f.Kind == wire.Refusal)
	})
	switch {
	case i < 0:
		return nil, wire.ErrGarbled
	case frames[i].Kind == wire.Refusal:
		return nil, fmt.Errorf("coverage needs a build with -cover -covermode=atomic (%s)", frames[i].Payload)
	}
	return bytes.Clone(frames[i].Payload), nil
}
