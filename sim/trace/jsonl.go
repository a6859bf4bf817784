package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	// maxLine is above the largest object that an API server stores.
	maxLine = 16 << 20
	maxFile = 1 << 30
)

// Write writes the header and then each event on a line of its own.
func Write(w io.Writer, t *Trace) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	header := t.Header
	header.Format = cmp.Or(header.Format, Format)
	if err := encoder.Encode(header); err != nil {
		return err
	}
	for i := range t.Events {
		if err := encoder.Encode(withKind(&t.Events[i])); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// withKind fills in the kind, which a typed client leaves out of its objects and Read needs.
func withKind(e *Event) *Event {
	if e.Change == nil || e.Change.Object == nil || e.Change.Object.GetObjectKind().GroupVersionKind().Kind != "" {
		return e
	}
	event, change := *e, *e.Change
	change.Object = kube.Copy(change.Object)
	change.Object.GetObjectKind().SetGroupVersionKind(kube.KindOf(change.Object))
	event.Change = &change
	return &event
}

// Load reads a trace file. One that is too large is refused unread. An empty one, of a run that never began, gives nil.
func Load(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s: the trace is larger than the limit of %d GiB", path, maxFile>>30)
	case info.Size() == 0 && info.Mode().IsRegular():
		return nil, nil
	}
	return Read(path, file)
}

// Read reads what Write wrote; name is for errors. With an error after the header, it also returns what came before.
func Read(name string, r io.Reader) (*Trace, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	t := &Trace{}
	if !lines.Scan() {
		return nil, fmt.Errorf("%s:1: %w", name, cmp.Or(scanError(lines), errors.New("the file is empty")))
	}
	// A later format may have changed the other fields, so its number is judged first.
	err := json.Unmarshal(lines.Bytes(), &t.Header)
	if t.Header.Format < 1 || err != nil && t.Header.Format <= Format {
		return nil, fmt.Errorf("%s:1: this is not the header of a trace", name)
	}
	if t.Header.Format > Format {
		return nil, fmt.Errorf("%s:1: the trace has format %d, and this release reads up to %d", name,
			t.Header.Format, Format)
	}
	if t.Header.Format == 1 {
		defer t.migrateFormat1()
	}
	for lines.Scan() {
		var event Event
		err := json.Unmarshal(lines.Bytes(), &event)
		if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			err = fmt.Errorf("the line is cut short or damaged: %w", err)
		} else if err == nil {
			err = event.check()
		}
		if err != nil {
			return t, fmt.Errorf("%s:%d: %w", name, len(t.Events)+2, err)
		}
		t.Events = append(t.Events, event)
	}
	if err := scanError(lines); err != nil {
		return t, fmt.Errorf("%s:%d: %w", name, len(t.Events)+2, err)
	}
	return t, nil
}

func scanError(lines *bufio.Scanner) error {
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	}
	return lines.Err()
}

func (e *Event) check() error {
	kinds := 0
	for _, set := range []bool{
		e.Step != nil, e.Outcome != nil, e.Fault != nil, e.Change != nil, e.Gap != nil,
		e.Request != nil, e.Call != nil, e.Process != nil, e.Member != nil, e.Suspension != nil, e.Disturbance != nil,
		e.Replication != nil, e.Ack != nil,
	} {
		if set {
			kinds++
		}
	}
	if kinds != 1 {
		return fmt.Errorf("an event must be of one kind, and this is of %d", kinds)
	}
	if c := e.Change; c != nil && c.Type != watch.Added && c.Type != watch.Modified && c.Type != watch.Deleted {
		return fmt.Errorf("the type of a change must be ADDED, MODIFIED or DELETED, not %.60q", c.Type)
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
