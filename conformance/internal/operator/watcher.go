package operator

import "bytes"

// noCoverDir is the first output of a binary from "seatrial build", whose coverage is read by other means.
const noCoverDir = "warning: GOCOVERDIR not set, no coverage data emitted\n"

// watcher passes one life's output on to the log, and looks for panics in it. One goroutine writes at a time.
type watcher struct {
	options StartOptions
	line    []byte
	// lastWords looked like the Go runtime's, and count if a stack begins within so many more lines.
	lastWords string
	within    int
	// hasDied says that they did count.
	hasDied bool
	// end is the last of the output.
	end []byte
}

func (w *watcher) Write(p []byte) (int, error) {
	size := len(p)
	if len(w.end) == 0 {
		p = bytes.TrimPrefix(p, []byte(noCoverDir))
	}
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.read(w.line)
			w.line = w.line[:0]
		}
	}
	w.end = keepEnd(w.end, p)
	_, err := w.options.Log.Write(p)
	return size, err
}

func (w *watcher) read(line []byte) {
	if message, ok := fatalIn(line); ok {
		w.lastWords, w.within = message, stackWithin
	} else if message, ok := recoveredIn(line); ok {
		w.within = 0
		w.options.Panicked(message)
	} else if w.within > 0 {
		w.within--
		if stackHeader.Match(line) {
			w.within, w.hasDied = 0, true
			w.options.Panicked(w.lastWords)
		}
	}
}

// exited reports the end of a process that worked in dir, and first the crash if that is how it ended.
func (w *watcher) exited(err error, dir string) {
	if message, crashed := crashOf(err, string(w.end), dir); crashed && !w.hasDied {
		w.options.Panicked(message)
	}
	w.options.Exited(err)
}
