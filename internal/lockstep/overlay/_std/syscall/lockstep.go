package syscall

import "runtime"

// LockstepPID is what os.Getpid returns in virtual time. It is above every kernel's limit, so a signal that
// is sent to it by a way that the overlay does not see reaches no other process.
const LockstepPID = 1<<22 + 1

// LockstepNotify, which os/signal sets, hands a signal to the program. It reports false if nobody asked for it.
var LockstepNotify func(Signal) bool

// lockstepKill reports whether it has dealt with the signal. If not, the kernel must, with the pid that it returns.
func lockstepKill(pid int, sig Signal) (_ int, done bool) {
	if !runtime.Lockstep() || pid != LockstepPID && pid != Getpid() {
		return pid, false
	}
	return Getpid(), LockstepNotify != nil && LockstepNotify(sig)
}
