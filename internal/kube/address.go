package kube

import (
	"hash/fnv"
	"net/netip"
	"strings"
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

// IsSimulatedAddress reports whether an address may be one of BlockAddress's.
func IsSimulatedAddress(address netip.Addr) bool {
	return address.Is4() && address.IsLoopback() && address.As4()[1] != 0
}

// Nodes and load balancers have blocks far enough from the first that pods never get there.
const (
	firstNodeBlock     = 128
	firstBalancerBlock = 192
)

// NodeAddress is the address of a namespace's nth simulated node.
func NodeAddress(namespace string, n int) netip.Addr {
	return BlockAddress(namespace, firstNodeBlock+n/BlockHosts, byte(1+n%BlockHosts))
}

// BalancerAddress is the address of a namespace's nth simulated load balancer.
func BalancerAddress(namespace string, n int) netip.Addr {
	return BlockAddress(namespace, firstBalancerBlock+n/BlockHosts, byte(1+n%BlockHosts))
}

// EndpointAddress is what stands for a pod's address in Endpoints, where an API server refuses loopback.
// It is in 240.0.0.0/8, which is reserved and leads to no real host.
func EndpointAddress(podIP string) string {
	if rest, ok := strings.CutPrefix(podIP, "127."); ok {
		return "240." + rest
	}
	return podIP
}
