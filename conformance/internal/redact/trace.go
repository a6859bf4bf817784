package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/sim/trace"
)

// Trace returns a trace without its secrets, and the file of that. The trace is t itself if t has none.
func (s *Secrets) Trace(t *trace.Trace) (*trace.Trace, []byte, error) {
	file, err := encode(t)
	if err != nil {
		return nil, nil, err
	}
	lines := slices.Collect(bytes.Lines(file))
	changed, err := s.lines(lines)
	if err == nil && changed {
		if t, err = trace.Read("trace.jsonl", bytes.NewReader(bytes.Join(lines, nil))); err == nil {
			file, err = encode(t)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("taking the secrets out of the trace: %w", err)
	}
	return t, file, nil
}

// Line returns the header or an event of a trace without its secrets, for a trace that is still being written.
func (s *Secrets) Line(line []byte) ([]byte, error) {
	lines := [][]byte{line}
	_, err := s.lines(lines)
	return lines[0], err
}

func encode(t *trace.Trace) ([]byte, error) {
	var file bytes.Buffer
	err := trace.Write(&file, t)
	return file.Bytes(), err
}

// lines redacts lines of JSON in place. It parses only those that hold a secret, and it learns from all of them
// which values are public before it changes any, so that a value is replaced either everywhere or nowhere.
func (s *Secrets) lines(lines [][]byte) (changed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count == 0 {
		return false, nil
	}
	parsed := map[int]any{}
	for i, line := range lines {
		if len(s.find(string(line))) == 0 {
			continue
		}
		var fields any
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		if err := decoder.Decode(&fields); err != nil {
			return false, err
		}
		parsed[i] = walk(fields, nil, s.learn)
	}
	// An object's versions repeat most of their strings.
	scrubbed := map[string]string{}
	for i, fields := range parsed {
		dirty := false
		walk(fields, nil, func(at path, text string) string {
			clean, known := scrubbed[text]
			if !known {
				clean = s.scrub(text)
				scrubbed[text] = clean
			}
			if clean == text || at.role(text) == name {
				return text
			}
			if dirty = true; at.holdsBytes() {
				return base64.StdEncoding.EncodeToString([]byte(clean))
			}
			return clean
		})
		if dirty {
			var line bytes.Buffer
			encoder := json.NewEncoder(&line)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(fields); err != nil {
				return false, err
			}
			lines[i], changed = line.Bytes(), true
		}
	}
	return changed, nil
}

// learn makes public the values that a string of the trace, or the key that it stands under, needs.
func (s *Secrets) learn(at path, text string) string {
	for _, m := range s.index.find(at.key()) {
		m.public = m.public || m.isWord
	}
	for _, m := range s.index.find(text) {
		if !m.public {
			role := at.role(text)
			m.public = role == name || role == vocabulary && m.isWord
		}
	}
	return text
}

// walk replaces each string in a JSON value. It also shows each other field to visit, as an empty string.
func walk(value any, at path, visit func(at path, text string) string) any {
	switch value := value.(type) {
	case string:
		return visit(at, value)
	case []any:
		for i, item := range value {
			value[i] = walk(item, at, visit)
		}
	case map[string]any:
		for key, field := range value {
			value[key] = walk(field, append(at, key), visit)
		}
	}
	visit(at, "")
	return value
}
