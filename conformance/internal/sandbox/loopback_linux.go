package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"syscall"
)

// raiseLoopback does "ip link set lo up; ip route add local default dev lo", so that one can listen at any address,
// such as a Service's.
func raiseLoopback() error {
	const loopback = 1 // the first device of every network namespace
	err := tellKernel(syscall.RTM_SETLINK, 0,
		syscall.IfInfomsg{Index: loopback, Flags: syscall.IFF_UP, Change: syscall.IFF_UP})
	if err == nil {
		err = tellKernel(syscall.RTM_NEWROUTE, syscall.NLM_F_CREATE, struct {
			Route     syscall.RtMsg
			Attribute syscall.RtAttr
			Device    uint32
		}{
			syscall.RtMsg{Family: syscall.AF_INET, Table: syscall.RT_TABLE_LOCAL, Protocol: syscall.RTPROT_BOOT,
				Scope: syscall.RT_SCOPE_HOST, Type: syscall.RTN_LOCAL},
			syscall.RtAttr{Len: syscall.SizeofRtAttr + 4, Type: syscall.RTA_OIF},
			loopback,
		})
	}
	if err != nil {
		return fmt.Errorf("setting up loopback: %w", err)
	}
	return nil
}

// tellKernel sends one routing message, whose body is a struct of fixed size, and waits for the answer.
func tellKernel(kind, flags uint16, body any) error {
	header := syscall.NlMsghdr{Len: uint32(syscall.SizeofNlMsghdr + binary.Size(body)), Type: kind,
		Flags: flags | syscall.NLM_F_REQUEST | syscall.NLM_F_ACK}
	message, headerErr := binary.Append(nil, binary.NativeEndian, header)
	message, bodyErr := binary.Append(message, binary.NativeEndian, body)
	if err := errors.Join(headerErr, bodyErr); err != nil {
		return err
	}
	socket, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW|syscall.SOCK_CLOEXEC, syscall.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	if err := syscall.Sendto(socket, message, 0, &syscall.SockaddrNetlink{Family: syscall.AF_NETLINK}); err != nil {
		return err
	}
	answer := make([]byte, syscall.Getpagesize())
	if _, _, err := syscall.Recvfrom(socket, answer, 0); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(answer[syscall.SizeofNlMsghdr:])); code != 0 {
		return syscall.Errno(-code)
	}
	return nil
}
