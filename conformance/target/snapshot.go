package target

import (
	"io/fs"
	"slices"
)

// Snapshot is a target's files as they were when it was loaded. It can be sent as JSON to another process with the same
// environment and working folder, which then has the same target, whatever has become of the files.
type Snapshot struct {
	File  string            `json:"file"`
	Files map[string][]byte `json:"files"`
	// Manifests has the files that each path of the target stands for.
	Manifests map[string][]string `json:"manifests"`
	// Command is the operator's, which may have been built since.
	Command []string `json:"command"`
}

func newSnapshot(file string) *Snapshot {
	return &Snapshot{File: file, Files: map[string][]byte{}, Manifests: map[string][]string{}}
}

// Snapshot returns the files of a target that was loaded.
func (t *Target) Snapshot() Snapshot {
	s := t.snapshot
	s.Command = slices.Clone(t.Operator.Command)
	return s
}

// Load reads the target again, from the snapshot alone.
func (s Snapshot) Load() (*Target, error) {
	t, err := load(s.File, folder{seen: &s, open: func(string) (fs.File, error) { return nil, fs.ErrNotExist }})
	if err == nil && len(s.Command) > 0 {
		t = t.WithCommand(s.Command)
	}
	return t, err
}

// WithCommand returns a copy of the target that starts its operator with that command, and builds nothing.
func (t *Target) WithCommand(command []string) *Target {
	changed := *t
	changed.Operator.Command, changed.Operator.Build, changed.Operator.Args = command, "", nil
	return &changed
}
