package lockstep

import (
	"syscall"
	"unsafe"
)

// readBriefly is a read that Go's scheduler is not told of. Told, it would hand this thread's work to another at every
// turn, which costs a tenth of a run. The socket's timeout bounds the wait.
func readBriefly(fd int, into []byte) (int, error) {
	buffer := unsafe.Pointer(unsafe.SliceData(into))
	n, _, errno := syscall.RawSyscall(syscall.SYS_READ, uintptr(fd), uintptr(buffer), uintptr(len(into)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
