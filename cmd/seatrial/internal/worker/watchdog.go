package worker

import "time"

// looks is how many times in a row the watchdog must find no progress.
const looks = 30

// watchdog tells a hang from a suspension of the whole harness, as by Ctrl-Z or a laptop's lid. It counts its own looks
// and not time: a suspension of any length costs it one look.
type watchdog struct {
	*time.Ticker
	last  int64
	still int
}

func newWatchdog(patience time.Duration) *watchdog {
	return &watchdog{Ticker: time.NewTicker(patience / looks)}
}

// look is called on each tick with a measure of progress, and reports whether the patience is used up.
func (w *watchdog) look(progress int64) (hung bool) {
	if w.still++; progress != w.last {
		w.last, w.still = progress, 0
	}
	return w.still >= looks
}
