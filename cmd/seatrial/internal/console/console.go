// Package console is a command's output: colour on a terminal, and progress that keeps out of the way of the rest.
package console

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// screen is what the two streams share.
type screen struct {
	mu sync.Mutex
	// drawn is the stream that ends with a live line, if one does.
	drawn *stream
	// spoke is when the last text went out, and midLine says that it did not end its line.
	spoke   time.Time
	midLine bool
}

type stream struct {
	*screen
	to io.Writer
	// width is nil unless this is a terminal.
	width  func() int
	colour bool
}

// Open wraps a command's streams. Paint and Follow do nothing special on any other writer.
func Open(stdout, stderr io.Writer) (out, errors io.Writer) {
	s := &screen{}
	return s.wrap(stdout), s.wrap(stderr)
}

func (s *screen) wrap(w io.Writer) *stream {
	wrapped := &stream{screen: s, to: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		wrapped.colour = os.Getenv("NO_COLOR") == ""
		wrapped.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return wrapped
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(p) > 0 {
		s.erase()
		s.spoke, s.midLine = time.Now(), p[len(p)-1] != '\n'
	}
	return s.to.Write(p)
}

// Colour is an SGR code.
type Colour string

// The colours.
const (
	Faint  Colour = "2"
	Red    Colour = "1;31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Paint returns the text in colour, if it is meant for a terminal and NO_COLOR is not set.
func Paint(w io.Writer, colour Colour, text string) string {
	if s, ok := w.(*stream); ok && s.colour {
		return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
	}
	return text
}
