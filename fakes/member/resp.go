package member

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/fakes/member/resp"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/sim/trace"
)

// RESPMethod is the method of a call in the Redis protocol. Its path is the command.
const RESPMethod = "RESP"

// RESP is the Redis protocol at a port. The commands about roles are built in.
type RESP struct {
	Port int `json:"port" file:"required"`
	// Commands answer before the built-in ones.
	Commands []RESPCommand `json:"commands,omitempty"`
}

// RESPCommand is a command that a member answers. With no reply it answers OK.
type RESPCommand struct {
	// Command is its first words, in any case.
	Command string `json:"command" file:"required"`
	// Error, if set, is the text of an error reply.
	Error string `json:"error,omitempty"`
	Response
}

// Serve implements Protocol.
func (r *RESP) Serve(ctx context.Context, conn net.Conn, member Handle) {
	resp.Serve(conn, func(command resp.Command) ([]byte, error) {
		reply, err := member.Call(ctx, Request{Port: r.Port, Method: RESPMethod, Path: command.String(), Args: command})
		if reply.Refusal != "" {
			return resp.Error("ERR " + reply.Refusal), err
		}
		return reply.Body, err
	})
}

func (r *RESP) can(act Act) bool {
	if r == nil {
		return false
	}
	return act == Promote || act == Detach || act == Follow ||
		slices.ContainsFunc(r.Commands, func(c RESPCommand) bool { return c.can(act) })
}

func (s Spec) answerRESP(state State, request Request) (Reply, error) {
	command, c := resp.Command(request.Args), newCall(state, request, nil)
	for _, declared := range s.RESP.Commands {
		if !command.Is(strings.Fields(declared.Command)...) {
			continue
		}
		if fits, err := declared.fits(c); err != nil {
			return Reply{}, err
		} else if fits {
			return declared.answerRESP(c)
		}
	}
	server := resp.Server{Node: state.Member.node(), Port: s.RESP.Port}
	for _, peer := range state.Members {
		if peer.Up && peer.ID != state.Member.ID {
			server.Peers = append(server.Peers, peer.node())
		}
	}
	if s.Primary == nil {
		server.Role = trace.Primary
	}
	result, known := server.Execute(command)
	switch {
	case !known, s.Primary == nil && result.Effect.Does != "":
		return Reply{Status: http.StatusNotFound, Body: resp.Unknown(command), Undeclared: true}, nil
	case strings.HasPrefix(string(result.Reply), "-"):
		return Reply{Status: http.StatusConflict, Body: result.Reply}, nil
	case result.Effect.Does == "":
		return Reply{Status: http.StatusOK, Body: result.Reply}, nil
	}
	effects := []Effect{result.Effect}
	if result.Exits != "" {
		effects = append(effects, Effect{Does: trace.Exit, On: result.Exits})
	}
	return Reply{Status: http.StatusOK, Body: result.Reply, Change: Change{Effects: effects}}, nil
}

func (i Info) node() resp.Node { return resp.Node{Pod: i.Name, Address: i.Address, Status: i.Status} }

func (d RESPCommand) answerRESP(c call) (Reply, error) {
	silent := d.Response
	silent.Reply = ""
	reply, err := silent.answer(c)
	switch {
	case err != nil:
		return Reply{}, err
	case d.Error != "":
		reply.Status, reply.Body = http.StatusConflict, resp.Error(d.Error)
	case d.Reply == "":
		reply.Body = resp.OK()
	default:
		var value any
		value, err = expr.Reply.JSON(d.Reply, c.vars)
		reply.Body = resp.Encode(value)
	}
	return reply, err
}
