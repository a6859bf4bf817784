// Package checksums keeps the hashes of a folder's files, in the format of sha256sum.
package checksums

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/atomicfile"
)

// File is the name of the list.
const File = "SHA256SUMS"

const prefix = "sha256:"

var entry = regexp.MustCompile(`^([0-9a-f]{64})  (.+)\n?$`)

// Of returns the digest of some bytes, as "sha256:" and hexadecimal.
func Of(data []byte) string {
	sum := sha256.Sum256(data)
	return prefix + hex.EncodeToString(sum[:])
}

// OfFile returns the digest of a file.
func OfFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return prefix + hex.EncodeToString(hash.Sum(nil)), nil
}

// List gives the digest of each file, by its path from the folder, with slashes.
type List map[string]string

// Save adds those of the named files that exist, and writes the list into the folder.
func (l List) Save(dir string, names ...string) error {
	for _, name := range names {
		switch digest, err := OfFile(filepath.Join(dir, name)); {
		case err == nil:
			l[name] = digest
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	var text bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(l)) {
		fmt.Fprintf(&text, "%s  %s\n", strings.TrimPrefix(l[name], prefix), name)
	}
	return atomicfile.Write(filepath.Join(dir, File), text.Bytes())
}

// Load reads the list in a folder.
func Load(dir string) (List, error) {
	path := filepath.Join(dir, File)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	list := List{}
	for i, line := range slices.Collect(strings.Lines(string(data))) {
		parts := entry.FindStringSubmatch(line)
		if parts == nil || !filepath.IsLocal(parts[2]) {
			return nil, fmt.Errorf("%s:%d: this is not a SHA-256 hash and a file inside the folder", path, i+1)
		}
		list[parts[2]] = prefix + parts[1]
	}
	return list, nil
}

// Check returns an error for each listed file that is missing or has changed.
func (l List) Check(dir string) []error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(l)) {
		path := filepath.Join(dir, name)
		switch digest, err := OfFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			problems = append(problems, fmt.Errorf("%s: the file is missing", path))
		case err != nil:
			problems = append(problems, err)
		case digest != l[name]:
			problems = append(problems, fmt.Errorf("%s: the file was changed: its hash is not the one in %s", path, File))
		}
	}
	return problems
}
