package lockstep

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/seatrial/seatrial/internal/lockstep/overlay"
	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// RealTime is the entry of the environment with which a binary from Build is an ordinary program.
const RealTime = overlay.Variable + "=off"

// VersionError means that a binary was built by a seatrial that speaks another protocol.
type VersionError struct {
	Path    string
	Version int
}

func (e *VersionError) Error() string {
	return fmt.Sprintf("%s was built by another release of seatrial (its protocol is %d, and this one's is %d); "+
		`build it again with "seatrial build"`, e.Path, e.Version, wire.Version)
}

// IsBinary reports whether Build made a file, which it reads and does not run.
// If this release cannot run it in virtual time, the error is a *VersionError.
func IsBinary(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	version, err := markedVersion(file)
	if err == nil && version != 0 && version != wire.Version {
		err = &VersionError{Path: path, Version: version}
	}
	return version != 0, err
}

// markedVersion returns 0 if there is no marker. A marker outlasts stripping, which a symbol would not.
func markedVersion(file io.Reader) (int, error) {
	const window, maxDigits = 1 << 20, 9
	prefix, reader := overlay.MarkerPrefix(), bufio.NewReaderSize(file, window)
	for {
		chunk, err := reader.Peek(window)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		_, rest, _ := bytes.Cut(chunk, prefix)
		if digits, _, ended := bytes.Cut(rest[:min(len(rest), maxDigits+1)], []byte{0}); ended {
			if version, err := strconv.Atoi(string(digits)); err == nil {
				return version, nil
			}
		}
		if err != nil {
			return 0, nil
		}
		// The windows overlap, so that one of them holds the whole marker.
		_, _ = reader.Discard(window - len(prefix) - maxDigits - 1) // those bytes are in the buffer
	}
}
