package scaffold

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/atomicfile"
)

// stamp opens each file that Save writes. The checksum after it tells whether the file has been edited.
const stamp = "# seatrial init replaces this file only while it is unchanged: "

func stamped(text []byte) []byte {
	return fmt.Appendf(nil, "%s%.6x\n%s", stamp, sha256.Sum256(text), text)
}

// state is what stands at a file's path.
type state int

const (
	replaceable state = iota
	edited
	foreign
)

func stateOf(path string) (state, []byte) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return replaceable, nil
	}
	text, _ := os.ReadFile(path) // what cannot be read is not ours
	switch _, rest, _ := bytes.Cut(text, []byte("\n")); {
	case bytes.Equal(text, stamped(rest)):
		return replaceable, text
	case bytes.HasPrefix(text, []byte(stamp)):
		return edited, text
	}
	return foreign, text
}

// Claim reports why the draft cannot be saved under that name. It takes over a sample or fixtures that an earlier
// draft left there and the user has edited.
func (d *Draft) Claim(name string) error {
	if s, text := stateOf(besideTarget(name, sampleSuffix)); s == edited {
		d.Sample.Fields, d.Sample.IsCopy, d.OtherSamples = nil, true, nil
		d.Sample.Lacks, d.Sample.Pruned = nil, nil
		if err := yaml.Unmarshal(text, &d.Sample.Fields); err != nil {
			return fmt.Errorf("%s: %w", besideTarget(name, sampleSuffix), err)
		}
	}
	if s, text := stateOf(besideTarget(name, fixturesSuffix)); s == edited {
		d.Fixtures = text
	}
	_, err := d.toWrite(name)
	return err
}

func (d *Draft) toWrite(name string) (due []File, err error) {
	files, err := d.Files(name)
	for i, file := range files {
		if s, _ := stateOf(file.Path); s == replaceable {
			due = append(due, file)
		} else if s == foreign || i == 0 {
			return nil, fmt.Errorf("%s: the file exists, and init overwrites nothing but its own unchanged files; "+
				"name another with --out", file.Path)
		}
	}
	return due, err
}

// Save writes the target and the files that go beside it, and returns their paths.
func (d *Draft) Save(name string) (paths []string, err error) {
	files, err := d.toWrite(name)
	for _, file := range files {
		err, paths = errors.Join(err, atomicfile.Write(file.Path, stamped(file.Text))), append(paths, file.Path)
	}
	return paths, err
}
