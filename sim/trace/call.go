package trace

// These stand for the method of a call that is no HTTP request.
const (
	// MethodDial is a connection, and MethodTLS a handshake that failed. The call's path is the port.
	MethodDial = "DIAL"
	MethodTLS  = "TLS"
	// MethodLookup has a name for its path.
	MethodLookup = "LOOKUP"
	// MethodProgram is a message to the helper program, which gives it its path.
	MethodProgram = "program"
)

// Call is a request of the operator's to a member.
type Call struct {
	Pod string `json:"pod"`
	// Method is HTTP's, or one of those above, or exec, for which Path is the command line.
	// Protocols in Go choose their own.
	Method string `json:"method"`
	Path   string `json:"path"`
	// Port is 0 for an exec and a look-up.
	Port int `json:"port,omitempty"`
	// Code is 0 if nothing answered.
	Code     int  `json:"code"`
	Injected bool `json:"injected,omitempty"`
	// Applied says that the member got the call, though a fault took the answer.
	Applied bool `json:"applied,omitempty"`
	// NoBackend says that the call was to a name in the cluster at which there is no member.
	NoBackend bool `json:"noBackend,omitempty"`
	// Undeclared says that the target gives members no answer to the call.
	Undeclared bool `json:"undeclared,omitempty"`
	// Effects are what the call made members do.
	Effects []Effect `json:"effects,omitempty"`
	// Message says why a member turned the call down, or why a handshake failed.
	Message string `json:"message,omitempty"`
}

// Arrived reports whether the member got the call.
func (c *Call) Arrived() bool { return c.Code != 0 || c.Applied }

// Action is something that the operator can make a member do.
type Action string

// The actions on a member's place in the database.
const (
	// Start lets the database run in a container that waits for that.
	Start Action = "start"
	// Leave asks the member to leave, and Stay takes that request back.
	Leave Action = "leave"
	Stay  Action = "stay"
)

// The actions on a member's role.
const (
	Promote Action = "promote"
	Detach  Action = "detach"
	Follow  Action = "follow"
	// Exit ends the process of an old primary, as some switchovers do. Its container is started again.
	Exit Action = "exit"
)

// Effect is an action, and the member that it falls on.
type Effect struct {
	Does Action `json:"does"`
	// On is the name of that member's pod.
	On string `json:"on,omitempty"`
	// Follows is the pod that the call names as the one to follow, or the call's own text if it names no known member.
	Follows string `json:"follows,omitempty"`
}
