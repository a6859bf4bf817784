package trace

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/seatrial/seatrial/internal/kube"
)

// maxLine is above the largest object that an API server stores.
const maxLine = 16 << 20

// Write writes the header and then each event on a line of its own.
func Write(w io.Writer, t *Trace) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(t.Header); err != nil {
		return err
	}
	for i := range t.Events {
		if err := encoder.Encode(&t.Events[i]); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// Read reads what Write wrote; name is for errors. With an error after the header, it also returns what came before.
func Read(name string, r io.Reader) (*Trace, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	t := &Trace{}
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &t.Header) != nil || t.Header.Format < 1 {
		return nil, fmt.Errorf("%s:1: %w", name, errors.Join(errors.New("this is not the header of a trace"), lines.Err()))
	}
	if t.Header.Format > Format {
		return nil, fmt.Errorf("%s:1: the trace has format %d, and this release reads up to %d", name, t.Header.Format, Format)
	}
	for lines.Scan() {
		var event Event
		err := json.Unmarshal(lines.Bytes(), &event)
		if err == nil {
			err = event.check()
		}
		if err != nil {
			return t, fmt.Errorf("%s:%d: %w", name, len(t.Events)+2, err)
		}
		t.Events = append(t.Events, event)
	}
	if err := lines.Err(); err != nil {
		return t, fmt.Errorf("%s:%d: %w", name, len(t.Events)+2, err)
	}
	return t, nil
}

func (e *Event) check() error {
	kinds := 0
	for _, set := range []bool{
		e.Step != nil, e.Outcome != nil, e.Fault != nil, e.Change != nil, e.Gap != nil,
		e.Request != nil, e.Call != nil, e.Process != nil, e.Member != nil,
	} {
		if set {
			kinds++
		}
	}
	if kinds != 1 {
		return fmt.Errorf("an event must be of one kind, and this is of %d", kinds)
	}
	return nil
}

// UnmarshalJSON gives the object the Go type of its kind.
func (c *Change) UnmarshalJSON(data []byte) error {
	type plain Change
	line := struct {
		*plain
		Object json.RawMessage `json:"object"`
	}{plain: (*plain)(c)}
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	obj, err := kube.Decode(line.Object)
	c.Object = obj
	return err
}
