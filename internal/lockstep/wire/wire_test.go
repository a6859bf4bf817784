package wire_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

type socket struct {
	io.Reader
	io.Writer
}

func sameFrame(a, b wire.Frame) bool {
	return a.Kind == b.Kind && a.ID == b.ID && bytes.Equal(a.Payload, b.Payload)
}

func TestATurnArrivesWholeInAnyPieces(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var stream bytes.Buffer
		sender, receiver := wire.Line{Socket: &stream}, wire.Line{Socket: socket{Reader: iotest.HalfReader(&stream)}}
		for range 3 {
			sent := wire.Turn{Time: rapid.Int64().Draw(r, "time"), Disturbances: rapid.Uint32().Draw(r, "disturbances")}
			for i, size := range rapid.SliceOfN(rapid.IntRange(0, 100_000), 0, 4).Draw(r, "sizes") {
				payload := bytes.Repeat([]byte{byte(i)}, size)
				sent.Frames = append(sent.Frames, wire.Frame{Kind: wire.Data, ID: uint32(size), Payload: payload})
			}
			sendErr := sender.Send(sent)
			got, err := receiver.Receive()
			if sendErr != nil || err != nil || got.Time != sent.Time || got.Disturbances != sent.Disturbances ||
				!slices.EqualFunc(got.Frames, sent.Frames, sameFrame) {
				r.Fatalf("the turn has changed: %v, %v", sendErr, err)
			}
		}
	})
}

func TestStrayBytesAreNoTurn(t *testing.T) {
	header := func(size byte) []byte { return append([]byte{0, 0, 0, size}, make([]byte, 12)...) }
	for name, data := range map[string][]byte{
		"text":                      []byte("something wrote to descriptor 3\n"),
		"shorter than its header":   header(1),
		"half a frame's header":     append(header(18), 0, 0),
		"a frame beyond its turn's": append(header(25), 0, 0, 0, 1, 0, 0, 0, 0, 0),
	} {
		line := wire.Line{Socket: bytes.NewBuffer(data)}
		if _, err := line.Receive(); !errors.Is(err, wire.ErrGarbled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFlushHidesWhoWroteFirst(t *testing.T) {
	data := func(id uint32, text string) wire.Frame {
		return wire.Frame{Kind: wire.Data, ID: id, Payload: []byte(text)}
	}
	mux, end := wire.NewMux(wire.Harness, func() {}), wire.Frame{Kind: wire.Close, ID: 2}
	for _, f := range []wire.Frame{data(4, "c"), data(2, "a"), data(4, "d"), data(2, "b"), end} {
		mux.Send(f)
	}
	got, want := mux.Flush(), []wire.Frame{data(2, "ab"), end, data(4, "cd")}
	if !reflect.DeepEqual(got, want) || mux.HasQueued() {
		t.Errorf("got %v, want %v", got, want)
	}
}
