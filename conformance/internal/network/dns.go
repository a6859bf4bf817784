package network

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// maxAnswers fit in the 512 bytes that every resolver takes.
const maxAnswers = 14

// ServeDNS answers questions until conn is closed. It asks nobody else: a name for which lookup has no address does not
// exist.
// The server has no SRV records, and tells askedSRV of each question for one.
func ServeDNS(conn net.PacketConn, lookup func(name string) []netip.Addr, askedSRV func(name string)) {
	buffer := make([]byte, 4096)
	for {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(buffer[:n]) != nil || len(query.Questions) != 1 {
			continue
		}
		if question := query.Questions[0]; question.Type == dnsmessage.TypeSRV {
			askedSRV(strings.TrimSuffix(question.Name.String(), "."))
		}
		reply := answer(query, lookup)
		if packet, err := reply.Pack(); err == nil {
			_, _ = conn.WriteTo(packet, from) // the resolver asks again
		}
	}
}

func answer(query dnsmessage.Message, lookup func(string) []netip.Addr) dnsmessage.Message {
	question := query.Questions[0]
	reply := dnsmessage.Message{
		Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true,
			RecursionDesired: query.RecursionDesired, RecursionAvailable: true},
		Questions: query.Questions,
	}
	if question.Type != dnsmessage.TypeA {
		return reply
	}
	found := lookup(strings.TrimSuffix(question.Name.String(), "."))
	if len(found) == 0 {
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, address := range found[:min(len(found), maxAnswers)] {
		reply.Answers = append(reply.Answers, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: address.As4()},
		})
	}
	return reply
}
