package resp

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

var (
	leader = Node{"db-0", "10.0.0.1", replication.Status{Role: trace.Primary, Position: 9}}
	behind = Node{"db-1", "10.0.0.2",
		replication.Status{Role: trace.Replica, Upstream: "10.0.0.1", Follows: "db-0", Linked: true, Position: 4}}
	level = Node{"db-2", "10.0.0.3",
		replication.Status{Role: trace.Replica, Upstream: "10.0.0.1", Follows: "db-0", Linked: true, Position: 9}}
	stray = Node{"db-3", "10.0.0.4", replication.Status{Role: trace.Replica}}
)

func serverAt(n Node) Server {
	others := slices.DeleteFunc([]Node{leader, behind, level, stray}, func(other Node) bool { return other == n })
	return Server{Node: n, Port: 6379, Peers: others}
}

func TestCommands(t *testing.T) {
	for _, test := range []struct {
		at             Node
		command, reply string
		effect         trace.Effect
	}{
		{at: leader, command: "info REPLICATION", reply: "slave0:ip=10.0.0.2,port=6379,state=online,offset=4,lag=0\r\n"},
		{at: behind, command: "INFO", reply: "role:slave\r\nmaster_host:10.0.0.1\r\n"},
		{at: stray, command: "INFO replication", reply: "master_link_status:down\r\nmaster_last_io_seconds_ago:-1\r\n"},
		{at: stray, command: "INFO memory", reply: "$0\r\n"},
		{at: leader, command: "WAIT 2 100", reply: ":1\r\n"},
		{at: behind, command: "ROLE", reply: "connected\r\n:4\r\n"},
		{behind, "slaveof no one", "+OK", trace.Effect{Does: trace.Detach, On: "db-1"}},
		{leader, "REPLICAOF db-2.db 6379", "+OK", trace.Effect{Does: trace.Follow, On: "db-0", Follows: "db-2.db"}},
		{behind, "REPLICAOF 10.0.0.1 6379", "+OK\r\n", trace.Effect{Does: trace.Follow, On: behind.Pod, Follows: "10.0.0.1"}},
		{at: leader, command: "REPLICAOF db-2", reply: "-ERR wrong number"},
		{at: leader, command: "REPLICAOF db-2 66000", reply: "-ERR Invalid master port"},
		{leader, "FAILOVER", "+OK", trace.Effect{Does: trace.Promote, On: "db-2", Follows: "10.0.0.3"}},
		{leader, "FAILOVER TIMEOUT 5 TO db-1.db 6379", "+OK",
			trace.Effect{Does: trace.Promote, On: "db-1", Follows: "10.0.0.2"}},
		{at: leader, command: "FAILOVER TO 10.0.0.4 6379", reply: "-ERR FAILOVER target"},
		{at: leader, command: "FAILOVER TO", reply: "-ERR FAILOVER target"},
		{behind, "REPLTAKEOVER 10", "+OK", trace.Effect{Does: trace.Promote, On: "db-1", Follows: "10.0.0.2"}},
		{at: stray, command: "REPLTAKEOVER 10", reply: "-ERR"},
	} {
		result, known := serverAt(test.at).Execute(strings.Fields(test.command))
		if !known || !strings.Contains(string(result.Reply), test.reply) || result.Effect != test.effect {
			t.Errorf("%s at %s: got %q and %+v, want %q and %+v", test.command, test.at.Pod, result.Reply, result.Effect,
				test.reply, test.effect)
		}
	}
	if _, known := serverAt(leader).Execute(Command{"CONFIG", "GET", "dir"}); known {
		t.Error("CONFIG GET is built in, so a target that does not declare it is never told")
	}
}

func TestOnlyATakeoverEndsTheOldPrimary(t *testing.T) {
	takeover, _ := serverAt(behind).Execute(Command{"REPLTAKEOVER", "10"})
	failover, _ := serverAt(leader).Execute(Command{"FAILOVER"})
	if takeover.Exits != leader.Pod || failover.Exits != "" {
		t.Errorf("a takeover ends %q, and a failover %q", takeover.Exits, failover.Exits)
	}
}

func TestTracesShowNoPassword(t *testing.T) {
	for command, want := range map[string]string{
		"config set masterauth hunter2": "CONFIG set masterauth", "acl setuser app >hunter2": "ACL setuser",
		"migrate host 1 key 0 5 auth hunter2": "MIGRATE", "replicaof no one": "REPLICAOF no one", "": "",
	} {
		if got := Command(strings.Fields(command)).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEncode(t *testing.T) {
	got := Encode(map[string]any{"b": []any{true, 2.0, 0.5, nil}, "a": "x"})
	if want := "*4\r\n$1\r\na\r\n$1\r\nx\r\n$1\r\nb\r\n*4\r\n:1\r\n:2\r\n$3\r\n0.5\r\n$-1\r\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAClientsGreetingNeverReachesTheMember(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	asked := make(chan []string)
	go func() {
		var commands []string
		if conn, err := listener.Accept(); err == nil {
			Serve(conn, func(c Command) ([]byte, error) {
				commands = append(commands, c.String())
				if result, known := serverAt(leader).Execute(c); known {
					return result.Reply, nil
				}
				return nil, errors.New("the member is down")
			})
			conn.Close()
		}
		asked <- commands
	}()
	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String(), ClientName: "operator", Password: "hunter2",
		DB: 1, MaxRetries: -1})
	defer client.Close()
	if pong, err := client.Ping(context.Background()).Result(); pong != "PONG" {
		t.Errorf("got %q and %v, want PONG", pong, err)
	}
	if client.Get(context.Background(), "key").Err() == nil {
		t.Error("a member that is down answered")
	}
	if got := <-asked; !slices.Equal(got, []string{"PING", "GET"}) {
		t.Errorf("the member got %q", got)
	}
}
