//go:build !linux

package lockstep

import "syscall"

func readBriefly(fd int, into []byte) (int, error) { return syscall.Read(fd, into) }
