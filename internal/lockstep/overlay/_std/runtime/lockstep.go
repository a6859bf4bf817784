package runtime

// In lockstep the runtime works as it does for WebAssembly: one P, one thread, no preemption, and a hook for the
// moment when nothing can run. With the clock and the random state given, every run then takes the same course.

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The bits of the disturbances, as lockstep.Disturbance has them.
const (
	lockstepStuck = 1 << iota
	lockstepChildProcess
)

// These are in nanoseconds of real time.
const (
	// The watchdog looks at an orderly program seldom, and at a disturbed one often.
	lockstepSlowTick = 50e6
	lockstepFastTick = 1e6
	// A program that was stuck once is freed sooner the next time.
	lockstepShortPatience = 20e6
	// A harness that is alive ends a turn long before this.
	lockstepOrphaned = 600e9
)

var lockstep struct {
	on       bool
	seed     [32]byte
	patience int64

	// driver is parked until nothing else can run, and is then told of the next timer.
	driver    guintptr
	nextTimer int64
	// paced says that something outside is awaited, so the clock must not outrun the real one.
	paced bool

	resting      atomic.Bool
	turns        atomic.Uint32
	disturbances atomic.Uint32
	children     atomic.Int32
}

// lockstepInit reads "off", or "NOW,SEED,PATIENCE". It runs before there is a heap.
func lockstepInit() {
	const prefix = lockstepVariable + "="
	setting := ""
	for i := argc + 1; argv_index(argv, i) != nil; i++ {
		if entry := gostringnocopy(argv_index(argv, i)); len(entry) >= len(prefix) && entry[:len(prefix)] == prefix {
			setting = entry[len(prefix):]
		}
	}
	if setting == "off" {
		return
	}
	now, setting := lockstepNumber(setting)
	seed, setting := lockstepNumber(setting)
	patience, _ := lockstepNumber(setting)
	if now == 0 || patience == 0 {
		print("This program was made by \"seatrial build\", and only seatrial may start it: in virtual time its random\n",
			"numbers are predictable. For any other use, build it with \"go build\".\n")
		exit(2)
	}
	lockstep.on, lockstep.patience, faketime = true, int64(patience), int64(now)
	// The runtime ignores a seed that has eight zeros in a row.
	for i := range 8 {
		lockstep.seed[2*i], lockstep.seed[2*i+1] = byte(seed>>(8*i)), 1
	}
	startupRand = lockstep.seed[:]
	MemProfileRate = 0
}

func lockstepNumber(text string) (n uint64, rest string) {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return n, text[i+1:]
		}
		n = 10*n + uint64(text[i]-'0')
	}
	return n, ""
}

func lockstepNow() (sec int64, nsec int32, mono int64) {
	if now := faketime; now != 0 {
		return now / 1e9, int32(now % 1e9), now
	}
	return time_now()
}

// lockstepGrown asks for huge pages for new heap. A run is so short that page faults are a large part of it.
func lockstepGrown(start, size uintptr) {
	if lockstep.on {
		sysHugePage(unsafe.Pointer(start), size)
	}
}

// lockstepSelect keeps the order of a select's cases apart from the runtime's own use of cheaprand.
func lockstepSelect(n uint32) uint32 {
	if lockstep.on {
		return randn(n)
	}
	return cheaprandn(n)
}

// lockstepBeforeIdle runs when no goroutine, due timer, collection or ready descriptor is left.
func lockstepBeforeIdle(now, pollUntil int64) (*g, bool) {
	if gp := lockstep.driver.ptr(); gp != nil {
		lockstep.driver, lockstep.nextTimer = 0, pollUntil
		return gp, false
	}
	return beforeIdle(now, pollUntil)
}

// Lockstep reports whether the program runs in virtual time.
func Lockstep() bool { return lockstep.on }

// LockstepRandom fills b from the seeded stream.
func LockstepRandom(b []byte) {
	for i := range b {
		b[i] = byte(rand())
	}
}

// LockstepChildren counts the child processes that have been started and not yet waited for.
func LockstepChildren(delta int32) {
	if lockstep.on {
		lockstep.disturbances.Or(lockstepChildProcess)
		lockstep.children.Add(delta)
	}
}

// LockstepRest returns when nothing else can run, with the time at which the program needs its next turn, or 0.
func LockstepRest() (next int64, disturbances uint32) {
	gopark(lockstepParkDriver, nil, waitReasonZero, traceBlockGeneric, 1)
	lockstep.resting.Store(true)
	next, disturbances = lockstep.nextTimer, lockstep.disturbances.Load()
	lockstep.paced = disturbances != 0 && (lockstep.children.Load() > 0 || lockstepInSyscall())
	if soon := faketime + lockstepFastTick; lockstep.paced && (next == 0 || next > soon) {
		next = soon
	}
	return next, disturbances
}

func lockstepParkDriver(gp *g, _ unsafe.Pointer) bool {
	lockstep.driver.set(gp)
	return true
}

// lockstepInSyscall also counts a goroutine that has only just returned from its call.
func lockstepInSyscall() (found bool) {
	forEachG(func(gp *g) {
		status := readgstatus(gp) &^ _Gscan
		found = found || status == _Gsyscall || status == _Grunnable
	})
	return found
}

// LockstepResume begins a turn at that time.
func LockstepResume(now int64) {
	if now > faketime {
		if lockstep.paced {
			usleep(uint32(min(now-faketime, lockstepFastTick) / 1e3))
		}
		faketime = now
	}
	lockstep.turns.Add(1)
	lockstep.resting.Store(false)
}

// lockstepMonitor returns what runs on the system monitor's thread.
func lockstepMonitor() func() {
	if !lockstep.on {
		return sysmon
	}
	// The watchdog must not do this itself: a contended lock draws random numbers.
	lock(&sched.lock)
	sched.nmsys++
	unlock(&sched.lock)
	return lockstepWatchdog
}

// lockstepWatchdog leaves an orderly program alone. In a disturbed one it preempts loops and takes the P from calls
// that block, as sysmon does. While a turn is stuck, it moves the clock at the real one's pace.
//
//go:nowritebarrierrec
func lockstepWatchdog() {
	var turn uint32
	var lasted int64
	for {
		tick, patience := int64(lockstepSlowTick), lockstep.patience
		if disturbances := lockstep.disturbances.Load(); disturbances != 0 {
			tick = lockstepFastTick
			if disturbances&lockstepStuck != 0 {
				patience = lockstepShortPatience
			}
		}
		usleep(uint32(tick / 1e3))
		if lockstep.resting.Load() {
			lasted = 0
			continue
		}
		if present := lockstep.turns.Load(); present != turn {
			turn, lasted = present, 0
		}
		if lasted += tick; lasted > lockstepOrphaned {
			exit(2)
		}
		if lasted > patience {
			lockstep.disturbances.Or(lockstepStuck)
			faketime += tick
		}
		if lockstep.disturbances.Load() != 0 {
			retake(nanotime1())
		}
	}
}
