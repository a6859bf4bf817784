package child

import (
	"os/exec"
	"syscall"
)

// guard puts a shell into the group, which kills the group when its input
// closes, as it does however this process ends. The parent-death signal alone
// would miss grandchildren, and exists only on Linux. Where no shell can be
// started, that signal is all there is.
func guard(group int) (dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", `trap '' TERM HUP INT; read -r _; kill -s KILL 0`)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return func() {}
	}
	return func() {
		_ = input.Close()
		_ = shell.Wait() // it is always killed
	}
}
