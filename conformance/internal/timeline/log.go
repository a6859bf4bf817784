package timeline

import (
	"bytes"

	"github.com/seatrial/seatrial/conformance/internal/operator"
)

// Output is what the operator logged at one time.
type Output struct {
	Seconds float64 `json:"at"`
	Text    string  `json:"text"`
	// Late says that the run was over.
	Late bool `json:"late,omitempty"`
}

// Date scrubs a log, and returns it both whole and cut at its marks. It does not cut inside a secret.
func Date(log []byte, marks []operator.Mark, scrub func([]byte) []byte) (clean []byte, outputs []Output) {
	clean = scrub(log)
	rest, from := clean, operator.Mark{}
	for _, next := range marks {
		part := log[from.Offset:next.Offset]
		if !bytes.HasPrefix(rest, part) {
			if part = scrub(part); !bytes.HasPrefix(rest, part) {
				continue
			}
		}
		if len(part) > 0 {
			outputs = append(outputs, Output{Seconds: from.At.Seconds(), Text: string(part), Late: from.Late})
		}
		rest, from = rest[len(part):], next
	}
	if len(rest) > 0 {
		outputs = append(outputs, Output{Seconds: from.At.Seconds(), Text: string(rest), Late: from.Late})
	}
	return clean, outputs
}
