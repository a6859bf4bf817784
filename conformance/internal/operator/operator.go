// Package operator starts and stops the operator under test: a process, or a function.
package operator

import (
	"net/http"
	"time"
)

// Life is what one start of the operator is given.
type Life struct {
	Namespace, NodeName string
	// API leads to the API server, and Others to members and remote clusters.
	API, Others http.RoundTripper
	// Log takes its output.
	Log *Log
	// Secret is told of each credential that is made for it.
	Secret func(string)
	// Clock is the time since the run began.
	Clock func() time.Duration
	// Panicked and Exited are called from any goroutine, also after stop.
	Panicked func(message string)
	Exited   func(error)
}

// Starter starts the operator. stop ends it at once, and returns when it is gone.
type Starter func(Life) (stop func(), err error)
