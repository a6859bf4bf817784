package network

import (
	"bytes"
	"net"
)

// inFlight is how many writes a direction holds before the next must wait.
const inFlight = 1024

// Pipe is net.Pipe with room for what is on its way, as TCP has: both ends may write before either reads.
func Pipe() (net.Conn, net.Conn) {
	a, behindA := net.Pipe()
	b, behindB := net.Pipe()
	go carry(behindA, behindB)
	go carry(behindB, behindA)
	return a, b
}

// carry closes to once all that came from from has been read there.
func carry(from, to net.Conn) {
	chunks := make(chan []byte, inFlight)
	go func() {
		defer close(chunks)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			chunks <- bytes.Clone(buffer[:n])
		}
	}()
	defer to.Close()
	for chunk := range chunks {
		_, _ = to.Write(chunk) // what is sent to a closed end is lost
	}
}
