package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/search"
)

// progressLine is rewritten in place on a terminal. A log gets a new one now and then.
type progressLine struct {
	w    io.Writer
	live bool
	mu   sync.Mutex
}

func newProgressLine(w io.Writer) *progressLine {
	file, ok := w.(*os.File)
	return &progressLine{w: w, live: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (l *progressLine) write(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.live {
		text = "\r\x1b[K" + text
	}
	fmt.Fprint(l.w, text)
}

// say writes a line that stays.
func (l *progressLine) say(text string) { l.write(text + "\n") }

// follow shows the progress until the context ends, and returns the way to wait until the line is gone.
func (l *progressLine) follow(ctx context.Context, progress func() search.Progress) (wait func()) {
	every, show := 10*time.Second, l.say
	if l.live {
		every, show = 200*time.Millisecond, l.write
	}
	var group sync.WaitGroup
	group.Go(func() {
		defer l.write("")
		ticker, start := time.NewTicker(every), time.Now()
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				p, spent := progress(), time.Since(start)
				text := fmt.Sprintf("%s  %d runs, %.0f a minute  %d states  %d failed", spent.Round(time.Second), p.Explored, float64(p.Explored)/spent.Minutes(), p.States, p.Failures)
				if p.Shrinking > 0 {
					text += "  shrinking"
				}
				show(text)
			}
		}
	})
	return group.Wait
}
