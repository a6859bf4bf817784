package record

import (
	"encoding/json"
	"io"

	"github.com/seatrial/seatrial/sim/trace"
)

// Spool writes each event as it comes, so that a process that dies leaves its evidence. A nil Spool does nothing.
type Spool struct {
	to      io.Writer
	secrets *Secrets
}

// NewSpool returns a spool to w; nil if w is.
func NewSpool(w io.Writer) *Spool {
	if w == nil {
		return nil
	}
	return &Spool{to: w}
}

func (s *Spool) begin(header trace.Header, secrets *Secrets) {
	if s != nil {
		s.secrets = secrets
		s.line(header)
	}
}

func (s *Spool) add(e *trace.Event) {
	if s != nil {
		s.line(e)
	}
}

// line drops errors: the spool is a spare, and the run does not depend on it.
func (s *Spool) line(value any) {
	if data, err := json.Marshal(value); err == nil {
		_, _ = s.to.Write(append(s.secrets.Scrub(data), '\n'))
	}
}

// Recover makes a trace of a spool, whose last line may be torn.
func Recover(spool io.Reader) (*trace.Trace, error) {
	t, err := trace.Read("the spool", spool)
	if t == nil {
		return nil, err
	}
	arrange(t, nil)
	return t, nil
}
