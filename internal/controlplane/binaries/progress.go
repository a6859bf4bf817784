package binaries

import (
	"fmt"
	"io"
	"time"
)

// heartbeat is how long a step may be silent.
const heartbeat = 30 * time.Second

// progress writes plain lines, which read as well in a CI log as in a terminal.
type progress struct {
	out    io.Writer // may be nil
	prefix string
}

func (p progress) of(source string) progress {
	return progress{out: p.out, prefix: "  " + source + ": "}
}

func (p progress) say(format string, args ...any) {
	if p.out != nil {
		fmt.Fprintln(p.out, p.prefix+fmt.Sprintf(format, args...))
	}
}

// during announces a long step, and keeps saying that it goes on.
func (p progress) during(what string, step func() error) error {
	p.say("%s", what)
	done := make(chan error, 1)
	go func() { done <- step() }()
	for spent := heartbeat; ; spent += heartbeat {
		select {
		case err := <-done:
			return err
		case <-time.After(heartbeat):
			p.say("still %s (%s)", what, spent)
		}
	}
}
