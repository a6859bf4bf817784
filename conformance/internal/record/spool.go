package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/sim/trace"
)

// fingerprintStart begins each line of a spool that is a fingerprint.
var fingerprintStart = []byte(`{"secretLength":`)

// Spool writes each event as it comes, so that a process that dies leaves its evidence. A nil Spool does nothing.
type Spool struct {
	to      io.Writer
	secrets *redact.Secrets
}

// NewSpool returns a spool to w; nil if w is.
func NewSpool(w io.Writer) *Spool {
	if w == nil {
		return nil
	}
	return &Spool{to: w}
}

func (s *Spool) begin(header trace.Header, secrets *redact.Secrets) {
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
	for _, f := range s.secrets.Fingerprints() {
		_ = json.NewEncoder(s.to).Encode(f)
	}
	data, err := json.Marshal(value)
	if err == nil {
		data, err = s.secrets.Line(append(data, '\n'))
	}
	if err == nil {
		_, _ = s.to.Write(data)
	}
}

// Recover makes a trace of a spool, whose last line may be torn.
// It also returns those of the run's secrets that output shows.
func Recover(spool io.Reader, output []byte) (*trace.Trace, *redact.Secrets, error) {
	data, readErr := io.ReadAll(spool)
	var events bytes.Buffer
	var fingerprints []redact.Fingerprint
	for line := range bytes.Lines(data) {
		var f redact.Fingerprint
		if !bytes.HasPrefix(line, fingerprintStart) {
			events.Write(line)
		} else if json.Unmarshal(line, &f) == nil {
			fingerprints = append(fingerprints, f)
		}
	}
	secrets := redact.Recognize(fingerprints, output)
	t, err := trace.Read("the spool", &events)
	if t == nil {
		return nil, secrets, errors.Join(readErr, err)
	}
	for _, e := range t.Events {
		if e.Change != nil {
			secrets.Observe(e.Change.Object) // for the host names that it makes public
		}
	}
	arrange(t, nil)
	return t, secrets, readErr
}
