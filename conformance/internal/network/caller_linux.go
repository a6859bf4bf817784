package network

import (
	"encoding/binary"
	"net/netip"
	"syscall"
)

// sockDiagByFamily is the type of a question to sock_diag(7), and of its answer.
const sockDiagByFamily = 20

// socketID is the kernel's inet_diag_sockid. Its ports and addresses are in network order.
type socketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                uint64
}

// diagRequest is a message with an inet_diag_req_v2.
type diagRequest struct {
	Header                          syscall.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              socketID
}

// diagAnswer is a message with an inet_diag_msg.
type diagAnswer struct {
	Header      syscall.NlMsghdr
	_           [4]uint8
	ID          socketID
	_           [3]uint32
	User, Inode uint32
}

// socketAt asks the kernel for the socket at local that is connected to remote. A socket that is closed is not known.
// Unlike /proc/net/tcp, this takes no longer with many sockets, and misses none while others come and go.
func socketAt(local, remote netip.AddrPort) (_ Socket, known bool) {
	request := diagRequest{
		Family: syscall.AF_INET, Protocol: syscall.IPPROTO_TCP, States: ^uint32(0), ID: socketID{Cookie: ^uint64(0)},
	}
	request.Header = syscall.NlMsghdr{
		Len: uint32(binary.Size(request)), Type: sockDiagByFamily, Flags: syscall.NLM_F_REQUEST,
	}
	binary.BigEndian.PutUint16(request.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], remote.Port())
	copy(request.ID.Local[:], local.Addr().AsSlice())
	copy(request.ID.Remote[:], remote.Addr().AsSlice())
	message, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed

	kernel, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW|syscall.SOCK_CLOEXEC, syscall.NETLINK_INET_DIAG)
	if err != nil {
		return Socket{}, false
	}
	defer syscall.Close(kernel)
	if syscall.Sendto(kernel, message, 0, &syscall.SockaddrNetlink{Family: syscall.AF_NETLINK}) != nil {
		return Socket{}, false
	}
	// The kernel has answered by the time that the question is sent.
	reply := make([]byte, syscall.Getpagesize())
	if _, _, err := syscall.Recvfrom(kernel, reply, syscall.MSG_DONTWAIT); err != nil {
		return Socket{}, false
	}
	var answer diagAnswer
	_, _ = binary.Decode(reply, binary.NativeEndian, &answer) // a page is long enough
	known = answer.Header.Type == sockDiagByFamily && answer.Inode != 0
	return Socket{User: int(answer.User), Inode: answer.Inode}, known
}
