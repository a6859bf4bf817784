package os

import (
	"internal/poll"
	"internal/stringslite"
	"runtime"
	"syscall"
)

// LockstepRoot is the folder that holds the program's own copies of lockstepFiles; empty in real time.
var LockstepRoot = lockstepRoot()

// lockstepFiles are the files and folders that a pod has of its own.
var lockstepFiles = [...]string{"/var/run/secrets/kubernetes.io", "/etc/hostname", "/etc/hosts", "/etc/resolv.conf"}

func lockstepOn() bool { return runtime.Lockstep() }

func lockstepRoot() string {
	if !runtime.Lockstep() {
		return ""
	}
	// If the program starts itself again, that copy has no harness.
	syscall.Setenv(lockstepVariable, "off")
	root, _ := syscall.Getenv(lockstepRootVariable)
	return root
}

func lockstepPath(name string) string {
	if LockstepRoot != "" {
		for _, file := range lockstepFiles {
			if rest, ok := stringslite.CutPrefix(name, file); ok && (rest == "" || rest[0] == '/') {
				return LockstepRoot + name
			}
		}
	}
	return name
}

// lockstepOutput opens the program's own output by its name, or returns nil. The usual way would give a file that
// does not block, and a program whose pipe is full would then seem to have nothing left to do.
func lockstepOutput(name string) *File {
	if !runtime.Lockstep() {
		return nil
	}
	switch name {
	case "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/proc/self/fd/1", "/proc/self/fd/2":
		// Both lead to the same pipe.
		if fd, _, err := poll.DupCloseOnExec(syscall.Stderr); err == nil {
			return NewFile(uintptr(fd), name)
		}
	}
	return nil
}

func lockstepStarted(p *Process, err error) (*Process, error) {
	if err == nil {
		runtime.LockstepChildren(1)
	}
	return p, err
}

func lockstepWaited(state *ProcessState, err error) (*ProcessState, error) {
	if err == nil {
		runtime.LockstepChildren(-1)
	}
	return state, err
}

// lockstepSignalSelf reports whether p is this process, which then has been sent the signal.
func lockstepSignalSelf(p *Process, sig Signal) bool {
	number, ok := sig.(syscall.Signal)
	return ok && runtime.Lockstep() && p.Pid == syscall.LockstepPID && syscall.Kill(p.Pid, number) == nil
}
