package resp

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	size  = 3
	steps = 30
)

var (
	server    = flag.String("server", "", "the valkey-server or redis-server to compare with")
	sequences = flag.Int("sequences", 8, "how many generated sequences to compare")
)

// model is simulated members, driven through their commands. Its time stands still.
type model struct {
	*replication.Cluster
	port int
	// disks counts the volumes that each member has lost.
	disks [size]int
	holds map[string]trace.Writes
	// keys has the key that stands for each write on the real servers.
	keys  map[int]string
	round int
}

var now time.Time

func pod(i int) string { return fmt.Sprint("db-", i) }

func newModel(port int) *model {
	m := &model{port: port, holds: map[string]trace.Writes{}, keys: map[int]string{}}
	spec := replication.Spec{ElectedBy: replication.ByOperator, StartsAs: replication.AsPrimary}
	m.Cluster = replication.New(spec, 0, func(e trace.Event) {
		if e.Replication != nil {
			m.holds[e.Replication.Pod] = e.Replication.Holds
			return
		}
		m.keys[e.Ack.Writes.Newest()] = keyOf(m.round, e.Ack.Pod)
		for _, holder := range append([]string{e.Ack.Pod}, e.Ack.Copies...) {
			m.holds[holder] = m.holds[holder].Union(e.Ack.Writes)
		}
	})
	return m
}

func keyOf(round int, pod string) string { return fmt.Sprint(round, "@", pod) }

func (m *model) start(i int) {
	m.Start(now, pod(i), fmt.Sprint(pod(i), m.disks[i]), replication.Surroundings{Hosts: []string{address(i)}})
}

func (m *model) do(i int, command Command) string {
	s := Server{Port: m.port}
	for j := range size {
		if node := (Node{Pod: pod(j), Address: address(j), Status: m.Status(now, pod(j))}); j == i {
			s.Node = node
		} else {
			s.Peers = append(s.Peers, node)
		}
	}
	result, _ := s.Execute(command)
	switch e := result.Effect; e.Does {
	case trace.Promote:
		m.Promote(now, e.On, e.Follows)
	case trace.Detach:
		m.Detach(now, e.On)
	case trace.Follow:
		m.Follow(now, e.On, e.Follows)
	}
	return strings.TrimSpace(string(result.Reply))
}

func (m *model) keysAt(i int) (keys []string) {
	for _, span := range m.holds[pod(i)] {
		for n := span[0]; n <= span[1]; n++ {
			keys = append(keys, m.keys[n])
		}
	}
	slices.Sort(keys)
	return keys
}

// pair plays the same steps on both.
type pair struct {
	t       *testing.T
	servers *realCluster
	model   *model
}

func TestSameRolesAndLostWritesAsARealServer(t *testing.T) {
	if *server == "" {
		t.Skip("make test-resp runs this")
	}
	for seed := range uint64(*sequences) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			servers, random := newRealCluster(t), rand.New(rand.NewPCG(seed, 0))
			p := pair{t: t, servers: servers, model: newModel(servers.port)}
			for i := range size {
				p.start(i)
			}
			for range steps {
				p.step(random)
				servers.rest()
				p.write()
				servers.rest()
				p.compare()
			}
			kept := p.model.holds[pod(0)].Union(p.model.holds[pod(1)]).Union(p.model.holds[pod(2)])
			t.Logf("both lost the same %d of %d writes", len(p.model.keys)-kept.Len(), len(p.model.keys))
		})
	}
}

func (p pair) start(i int) {
	p.t.Log("start", pod(i))
	p.servers.start(i)
	p.model.start(i)
}

func (p pair) step(random *rand.Rand) {
	i, port := random.IntN(size), strconv.Itoa(p.servers.port)
	other, infos := address((i+1+random.IntN(size-1))%size), p.servers.infos()
	switch choice := random.IntN(12); {
	case p.servers.running[i] == nil:
		p.start(i)
	case choice < 2:
		keepsData := choice == 0
		p.t.Log("kill", pod(i), "and keep its data:", keepsData)
		p.servers.kill(i, keepsData)
		if p.model.Stop(now, pod(i)); !keepsData {
			p.model.disks[i]++
		}
	// Real replicas that follow each other in a ring let others copy from them. Simulated ones need a primary for that.
	case choice < 4, topOf(infos[other], infos)["role"] == "slave":
		p.do(i, Command{"REPLICAOF", "NO", "ONE"})
	case choice < 8:
		p.do(i, Command{"REPLICAOF", other, port})
	default:
		p.do(i, Command{"FAILOVER", "TO", other, port})
	}
}

// do compares only whether a command worked, since errors are worded differently from release to release.
func (p pair) do(i int, command Command) {
	got, want := p.model.do(i, command), p.servers.do(i, command)
	if p.t.Log(pod(i), command, want); got[0] != want[0] {
		p.t.Fatalf("the model replies %s", got)
	}
}

// write offers one write to each member. Each side decides for itself who takes it.
func (p pair) write() {
	p.model.round++
	var all []string
	for i := range size {
		if all = append(all, pod(i)); p.servers.running[i] != nil {
			p.servers.do(i, Command{"SET", keyOf(p.model.round, pod(i)), "1"})
		}
	}
	p.model.Route(now, replication.Routes{Pods: all})
	p.model.Route(now, replication.Routes{})
}

func (p pair) compare() {
	infos := p.servers.infos()
	for i := range size {
		if p.servers.running[i] == nil {
			continue
		}
		got, want := parseInfo(p.model.do(i, Command{"INFO"})), infos[address(i)]
		fields := []string{"role", "master_host", "master_port"}
		// A real replica keeps its link to another replica that has lost the primary. No data flows there.
		if topOf(want, infos)["role"] == "master" {
			fields = append(fields, "master_link_status", "connected_slaves")
		} else if infos[want["master_host"]] == nil {
			fields = append(fields, "master_link_status")
		}
		for _, field := range fields {
			if got[field] != want[field] {
				p.t.Fatalf("%s of %s is %q in the model, and really %q", field, pod(i), got[field], want[field])
			}
		}
		if got, want := p.model.keysAt(i), p.servers.keys(i); !slices.Equal(got, want) {
			p.t.Fatalf("%s holds %v in the model, and really %v", pod(i), got, want)
		}
	}
}
