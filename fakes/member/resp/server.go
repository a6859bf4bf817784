package resp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/redcon"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

// Node is a running member.
type Node struct {
	Pod, Address string
	replication.Status
}

// Server is a member at one moment, with the peers that it can reach.
type Server struct {
	Node
	Port  int
	Peers []Node
}

// Result is the reply to a command, and what is to be done about it. Most commands have no effect.
type Result struct {
	Reply  []byte
	Effect trace.Effect
	// Exits is the pod whose process then ends; empty if none does.
	Exits string
}

// Execute answers a built-in command. It reports false for any other.
func (s Server) Execute(c Command) (result Result, known bool) {
	switch {
	case c.isAny("REPLICAOF", "SLAVEOF"):
		return s.replicaOf(c), true
	case c.Is("FAILOVER"):
		return s.failover(c[1:]), true
	case c.Is("REPLTAKEOVER"):
		return s.takeOver(), true
	case c.Is("INFO"):
		result.Reply = Encode(s.info(c[1:]))
	case c.Is("ROLE"):
		result.Reply = Encode(s.role())
	case c.isAny("PING", "ECHO") && len(c) == 2:
		result.Reply = Encode(c[1])
	case c.Is("PING"):
		result.Reply = redcon.AppendString(nil, "PONG")
	case c.Is("DBSIZE"):
		result.Reply = Encode(s.Position)
	case c.Is("WAIT"):
		behind := func(replica Node) bool { return replica.Position < s.Position }
		result.Reply = Encode(len(slices.DeleteFunc(s.replicas(), behind)))
	case c.Is("CLIENT", "LIST"):
		result.Reply = Encode("")
	case c.Is("CLIENT", "KILL") && len(c) > 3:
		result.Reply = Encode(0)
	case c.isAny("CLIENT KILL", "CONFIG SET", "CONFIG REWRITE", "SAVE", "BGSAVE"):
		result.Reply = OK()
	}
	return result, result.Reply != nil
}

// replicas are the peers that are linked to this member.
func (s Server) replicas() []Node {
	return slices.DeleteFunc(slices.Clone(s.Peers), func(peer Node) bool { return !peer.Linked || peer.Follows != s.Pod })
}

func refuse(why string) Result { return Result{Reply: Error("ERR " + why)} }

func (s Server) replicaOf(c Command) Result {
	if len(c) != 3 {
		return refuse("wrong number of arguments for '" + strings.ToLower(c[0]) + "' command")
	}
	if c[1:].Is("NO", "ONE") {
		return Result{Reply: OK(), Effect: trace.Effect{Does: trace.Detach, On: s.Pod}}
	}
	if _, err := strconv.ParseUint(c[2], 10, 16); err != nil {
		return refuse("Invalid master port")
	}
	// Redis adds words to the OK if it follows that host already. An operator for another server need not expect them.
	return Result{Reply: OK(), Effect: trace.Effect{Does: trace.Follow, On: s.Pod, Follows: c[1]}}
}

// failover is over by the time of its reply, so there is never one to abort.
func (s Server) failover(options Command) Result {
	replicas := s.replicas()
	switch {
	case options.Is("ABORT"):
		return refuse("No failover in progress.")
	case s.Role != trace.Primary:
		return refuse("FAILOVER is not valid when server is a replica.")
	case len(replicas) == 0:
		return refuse("FAILOVER requires connected replicas.")
	}
	next := slices.MaxFunc(replicas, func(a, b Node) int { return a.Position - b.Position })
	for i := range options {
		if to := options[i:]; to.Is("TO") {
			named := slices.IndexFunc(replicas, func(r Node) bool {
				return len(to) > 2 && (r.Address == to[1] || strings.HasPrefix(to[1]+".", r.Pod+"."))
			})
			if named < 0 {
				return refuse("FAILOVER target HOST and PORT is not a replica.")
			}
			next = replicas[named]
		}
	}
	return promote(next)
}

// takeOver is Dragonfly's switchover, which is sent to the replica. The old primary shuts down.
func (s Server) takeOver() Result {
	switch {
	case s.Role == trace.Primary:
		return Result{Reply: OK()}
	case !s.Linked:
		return refuse("Full sync not done")
	}
	result := promote(s.Node)
	result.Exits = s.Follows
	return result
}

func promote(n Node) Result {
	return Result{Reply: OK(), Effect: trace.Effect{Does: trace.Promote, On: n.Pod, Follows: n.Address}}
}
