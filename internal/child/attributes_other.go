//go:build !linux

package child

import "syscall"

func bind(attributes *syscall.SysProcAttr) { attributes.Setpgid = true }
