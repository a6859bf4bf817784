package rest

import (
	"bytes"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// maxNoOps is more than the number of objects that one reconcile writes.
const maxNoOps = 256

// noOpKey is all of a request that can decide its answer, except its body and the stored object.
type noOpKey struct {
	kind                                        *kind.Kind
	method, url, contentType, accept, userAgent string
}

// noOp is a write that left its object as it was.
type noOp struct {
	body   []byte
	stored *wire.Object
	answer response
}

// unlessRepeated makes an update or a patch. If the same request has already changed nothing in this version of the
// object, it gets the same answer at once. Many operators send such writes in every reconcile.
func (c *call) unlessRepeated(write func() (response, error)) (response, error) {
	stored := c.registry.SoleInput(&c.Request)
	if stored == nil {
		return write()
	}
	key := noOpKey{c.Kind, c.http.Method, c.http.URL.RequestURI(), c.contentType(), c.http.Header.Get("Accept"),
		c.http.UserAgent()}
	value, _ := c.noOps.Get(key)
	if last, ok := value.(noOp); ok && last.stored == stored && bytes.Equal(last.body, c.body) {
		return last.answer, nil
	}
	answer, err := write()
	if err == nil && !c.DryRun && len(c.Complaints) == 0 && c.registry.SoleInput(&c.Request) == stored {
		c.noOps.Add(key, noOp{body: c.body, stored: stored, answer: answer})
	}
	return answer, err
}
