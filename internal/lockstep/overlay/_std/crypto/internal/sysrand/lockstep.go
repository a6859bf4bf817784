package sysrand

import "runtime"

func lockstepRead(b []byte) bool {
	if runtime.Lockstep() {
		runtime.LockstepRandom(b)
	}
	return runtime.Lockstep()
}
