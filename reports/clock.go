package reports

// Clock is the kind of time in which runs are made.
type Clock string

// The clocks.
const (
	// VirtualClock moves only when all are waiting, so waiting is free and a seed decides the run.
	VirtualClock Clock = "virtual"
	RealClock    Clock = "real"
)
