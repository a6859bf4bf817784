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
	// Command is the operator's, which may have been built since, and PreviousCommand its previous release's own.
	Command         []string `json:"command"`
	PreviousCommand []string `json:"previousCommand,omitempty"`
}

func newSnapshot(file string) *Snapshot {
	return &Snapshot{File: file, Files: map[string][]byte{}, Manifests: map[string][]string{}}
}

// Snapshot returns the files of a target that was loaded.
func (t *Target) Snapshot() Snapshot {
	s := t.snapshot
	s.Command = slices.Clone(t.Operator.Command)
	if previous := t.Operator.Previous; previous != nil {
		s.PreviousCommand = slices.Clone(previous.Command)
	}
	return s
}

// Load reads the target again, from the snapshot alone.
func (s Snapshot) Load() (*Target, error) {
	t, err := load(s.File, folder{seen: &s, open: func(string) (fs.File, error) { return nil, fs.ErrNotExist }})
	if err == nil && len(s.Command) > 0 {
		t = t.WithCommand(s.Command)
	}
	if err == nil && len(s.PreviousCommand) > 0 {
		t = t.WithPreviousCommand(s.PreviousCommand)
	}
	return t, err
}

// WithCommand returns a copy of the target that starts its operator with that command, and builds nothing.
func (t *Target) WithCommand(command []string) *Target {
	changed := *t
	changed.Operator.Command, changed.Operator.Build, changed.Operator.Args = command, "", nil
	return &changed
}

// WithPreviousCommand is WithCommand for the previous release, which the target must have.
func (t *Target) WithPreviousCommand(command []string) *Target {
	changed, previous := *t, *t.Operator.Previous
	previous.Command, previous.Build, previous.Args = command, "", nil
	changed.Operator.Previous = &previous
	return &changed
}
