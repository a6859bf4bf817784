// Package wire is the protocol between the harness and a program in lockstep. The two take turns on one socket, and
// all of the program's connections travel in those turns, so no byte is ever on its way while the clock moves.
//
// The overlay compiles these files into the program too. They must suit the oldest Go that it supports, and import
// nothing that imports net/http.
package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// Version changes whenever a program and a harness that were built before and after would misunderstand each other.
const Version = 1

// Control is the program's descriptor of the socket.
const Control = 3

// Kind says what a frame means.
type Kind byte

// A request is answered by a Reply or a Refusal with the same ID.
const (
	// Open requests a connection. The payload is the caller's address, a space, and the address that it calls.
	Open Kind = iota + 1
	// Lookup requests the addresses of a name from the harness. The reply has them with spaces between.
	Lookup
	// CoverageMeta and CoverageCounters request the two files that "go tool covdata" reads from the program.
	CoverageMeta
	CoverageCounters
	Reply
	// Refusal may have a reason as its payload.
	Refusal
	Data
	// Shutdown says that the sender writes no more, and Close that it reads no more either.
	Shutdown
	Close
	// Signal has the number of a signal for the program as its one byte.
	Signal
	// LookupSRV requests the SRV records of a name. The reply has each as HOST:PORT, with spaces between.
	LookupSRV
)

// Frame is one message about the connection or the request with that ID.
type Frame struct {
	Kind    Kind
	ID      uint32
	Payload []byte
}

// Turn is all that one side has to say before it waits for the other.
type Turn struct {
	// Time, in nanoseconds since 1970, is the present from the harness. From the program it is its next timer, or 0.
	Time int64
	// Disturbances has a bit for each reason why the program's run cannot be repeated.
	Disturbances uint32
	Frames       []Frame
}

const (
	turnHeader  = 4 + 8 + 4 // length, time, disturbances
	frameHeader = 4 + 4 + 1 // length, ID, kind
	maxTurn     = 1 << 30
)

// ErrGarbled means that the other side sent something that is no turn.
var ErrGarbled = errors.New("the lockstep protocol is garbled")

// Line sends and receives turns. It belongs to one goroutine.
type Line struct {
	Socket  io.ReadWriter
	in, out []byte
	frames  []Frame
}

// Send writes a turn with one call.
func (l *Line) Send(turn Turn) error {
	b := binary.BigEndian.AppendUint32(l.out[:0], 0)
	b = binary.BigEndian.AppendUint64(b, uint64(turn.Time))
	b = binary.BigEndian.AppendUint32(b, turn.Disturbances)
	for _, f := range turn.Frames {
		b = binary.BigEndian.AppendUint32(b, uint32(len(f.Payload)))
		b = binary.BigEndian.AppendUint32(b, f.ID)
		b = append(append(b, byte(f.Kind)), f.Payload...)
	}
	binary.BigEndian.PutUint32(b, uint32(len(b)))
	l.out = b
	_, err := l.Socket.Write(b)
	return err
}

// Receive reads a turn, whose frames are valid until the next call. What it allocates depends on the turn alone,
// and not on the pieces in which that arrives, since the program's garbage collections must repeat too.
func (l *Line) Receive() (Turn, error) {
	if l.in == nil {
		l.in = make([]byte, 64<<10)
	}
	n, err := io.ReadAtLeast(l.Socket, l.in, turnHeader)
	if err != nil {
		return Turn{}, err
	}
	size := int(binary.BigEndian.Uint32(l.in))
	if size < n || size > maxTurn {
		return Turn{}, ErrGarbled
	}
	if size > len(l.in) {
		l.in = slices.Grow(l.in, size-len(l.in))[:size]
	}
	if _, err := io.ReadFull(l.Socket, l.in[n:size]); err != nil {
		return Turn{}, err
	}
	l.frames = l.frames[:0]
	for b := l.in[turnHeader:size]; len(b) > 0; {
		if len(b) < frameHeader || int(binary.BigEndian.Uint32(b)) > len(b)-frameHeader {
			return Turn{}, ErrGarbled
		}
		end := frameHeader + int(binary.BigEndian.Uint32(b))
		f := Frame{Kind: Kind(b[8]), ID: binary.BigEndian.Uint32(b[4:]), Payload: b[frameHeader:end]}
		l.frames = append(l.frames, f)
		b = b[end:]
	}
	return Turn{
		Time: int64(binary.BigEndian.Uint64(l.in[4:])), Disturbances: binary.BigEndian.Uint32(l.in[12:]),
		Frames: l.frames,
	}, nil
}
