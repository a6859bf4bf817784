package lockstep

// Disturbance is something that a program did, after which its run depends on real time and cannot be repeated.
type Disturbance uint32

// The overlay's runtime has the same bits.
const (
	// Stuck means that one turn lasted so long that the program had to be preempted.
	Stuck Disturbance = 1 << iota
	// ChildProcess means that it started another program.
	ChildProcess
)
