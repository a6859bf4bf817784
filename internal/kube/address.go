package kube

import (
	"hash/fnv"
	"net/netip"
)

// BlockHosts is how many pod addresses a block has. They end in 1 to BlockHosts.
const BlockHosts = 254

// BlockAddress is an address in the nth block of a namespace's simulated pods.
// The addresses stay out of 127.0.0.0/16, where this machine's own servers listen.
func BlockAddress(namespace string, n int, host byte) netip.Addr {
	sum := fnv.New32a()
	sum.Write([]byte(namespace))
	block := int(sum.Sum32()%(BlockHosts*256)) + n
	return netip.AddrFrom4([4]byte{127, byte(1 + block/256%BlockHosts), byte(block % 256), host})
}
