package program

import (
	"encoding/json"
	"time"

	"github.com/seatrial/seatrial/fakes/member"
)

// The kinds of Event.
const (
	Open  = "open"
	Data  = "data"
	Close = "close"
)

// Event is a line of the program's input: something that happened on a connection to a member.
type Event struct {
	Event string `json:"event"`
	// Connection tells the run's connections apart.
	Connection int `json:"connection"`
	// Now is the run's own time, which may be virtual.
	Now time.Time `json:"now"`
	// Data is all that the operator has sent and no answer has used yet. Text is the same, if that is UTF-8.
	Data []byte `json:"data,omitempty"`
	Text string `json:"text,omitempty"`
	// State is what the member knows. A Close has none.
	*member.State
}

// Answer is a line of the program's output. Each Event gets one.
type Answer struct {
	// Used is how many bytes of the data this answers. The default is all, and 0 waits for more.
	Used *int `json:"used"`
	// Call is what the trace shows of the operator's message.
	Call string `json:"call"`
	// Undeclared says that the program does not know the message.
	Undeclared bool `json:"undeclared"`
	Output
	Effects  []member.Effect `json:"effects"`
	Remember json.RawMessage `json:"remember"`
	// Refused takes the place of the output if a member turns an effect down. The default is to hang up.
	Refused *Output `json:"refused"`
}

// Output is what the operator gets: Data, then Text, and then perhaps the end of the connection.
type Output struct {
	Data  []byte `json:"data"`
	Text  string `json:"text"`
	Close bool   `json:"close"`
}

// Bytes is all that is to be sent.
func (o Output) Bytes() []byte { return append(o.Data, o.Text...) }
