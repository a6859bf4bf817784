package signal

// In virtual time signals come from the driver. The usual receiver would need a thread of its own.

import (
	"runtime"
	"syscall"
)

func init() { syscall.LockstepNotify = lockstepNotify }

func lockstepOn() bool { return runtime.Lockstep() }

func lockstepNotify(sig syscall.Signal) bool {
	n := signum(sig)
	if n <= 0 || sig == syscall.SIGKILL || sig == syscall.SIGSTOP {
		return false
	}
	handlers.Lock()
	wanted := handlers.ref[n] > 0
	handlers.Unlock()
	if wanted {
		process(sig)
	}
	return wanted
}
