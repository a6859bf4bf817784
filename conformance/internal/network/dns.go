package network

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// maxPacket is the size that every resolver takes over UDP. For a longer answer it asks again over TCP.
const maxPacket = 512

// Names is what a name server knows. A name for which it has no records does not exist.
type Names interface {
	Lookup(name string) []netip.Addr
	LookupSRV(name string) []net.SRV
}

// ServeDNS answers questions over UDP until conn is closed. It asks nobody else.
func ServeDNS(conn net.PacketConn, names Names) {
	buffer := make([]byte, 4096)
	for {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		if packet := respond(buffer[:n], names, maxPacket); packet != nil {
			_, _ = conn.WriteTo(packet, from) // the resolver asks again
		}
	}
}

// ServeDNSStreams is ServeDNS over TCP.
func ServeDNSStreams(listener net.Listener, names Names) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			for length := uint16(0); binary.Read(conn, binary.BigEndian, &length) == nil; {
				query := make([]byte, length)
				if _, err := io.ReadFull(conn, query); err != nil {
					return
				}
				packet := respond(query, names, 1<<16-1)
				_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...)) // the next read fails too
			}
		}()
	}
}

// respond returns nil for a packet that is no question.
func respond(packet []byte, names Names, limit int) []byte {
	var query dnsmessage.Message
	if query.Unpack(packet) != nil || len(query.Questions) != 1 {
		return nil
	}
	reply := answer(query, names)
	for {
		packed, err := reply.Pack()
		if err != nil || len(packed) <= limit {
			return packed
		}
		reply.Truncated, reply.Answers = true, reply.Answers[:len(reply.Answers)/2]
	}
}

func answer(query dnsmessage.Message, names Names) dnsmessage.Message {
	question := query.Questions[0]
	reply := dnsmessage.Message{
		Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true,
			RecursionDesired: query.RecursionDesired, RecursionAvailable: true},
		Questions: query.Questions,
	}
	add := func(body dnsmessage.ResourceBody) {
		header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET}
		reply.Answers = append(reply.Answers, dnsmessage.Resource{Header: header, Body: body})
	}
	switch name := strings.TrimSuffix(question.Name.String(), "."); question.Type {
	case dnsmessage.TypeA:
		for _, address := range names.Lookup(name) {
			add(&dnsmessage.AResource{A: address.As4()})
		}
	case dnsmessage.TypeSRV:
		for _, record := range names.LookupSRV(name) {
			if target, err := dnsmessage.NewName(record.Target); err == nil {
				add(&dnsmessage.SRVResource{Target: target, Port: record.Port})
			}
		}
	default:
		return reply
	}
	if len(reply.Answers) == 0 {
		reply.RCode = dnsmessage.RCodeNameError
	}
	return reply
}
