package resp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/sim/trace"
)

// nobody is the primary's host for a replica that has not been given one.
const nobody = "127.0.0.1"

// info has the sections that a command names, or all.
func (s Server) info(asked Command) string {
	var text []string
	for _, section := range []struct {
		name  string
		lines []string
	}{
		{"Server", []string{"redis_version:7.2.4", "redis_mode:standalone", fmt.Sprint("tcp_port:", s.Port)}},
		{"Persistence", []string{"loading:0", "async_loading:0", "rdb_bgsave_in_progress:0", "aof_rewrite_in_progress:0"}},
		{"Replication", s.replication()},
		{"Cluster", []string{"cluster_enabled:0"}},
		{"Keyspace", s.keyspace()},
	} {
		if len(asked) == 0 || slices.ContainsFunc(asked, func(word string) bool {
			return Command{word}.isAny(section.name, "all", "default", "everything")
		}) {
			text = append(text, strings.Join(append([]string{"# " + section.name}, section.lines...), "\r\n")+"\r\n")
		}
	}
	return strings.Join(text, "\r\n")
}

func (s Server) replication() []string {
	lines := []string{"role:master"}
	if s.Role != trace.Primary {
		link, lastIO := "down", -1
		if s.Linked {
			link, lastIO = "up", 0
		}
		lines = []string{
			"role:slave", "master_host:" + cmp.Or(s.Upstream, nobody), fmt.Sprint("master_port:", s.Port),
			"master_link_status:" + link, fmt.Sprint("master_last_io_seconds_ago:", lastIO), "master_sync_in_progress:0",
			fmt.Sprint("slave_read_repl_offset:", s.Position), fmt.Sprint("slave_repl_offset:", s.Position),
			"slave_priority:100", "slave_read_only:1",
		}
	}
	replicas := s.replicas()
	lines = append(lines, fmt.Sprint("connected_slaves:", len(replicas)))
	for i, r := range replicas {
		lines = append(lines,
			fmt.Sprintf("slave%d:ip=%s,port=%d,state=online,offset=%d,lag=0", i, r.Address, s.Port, r.Position))
	}
	return append(lines, "master_failover_state:no-failover", fmt.Sprint("master_repl_offset:", s.Position))
}

func (s Server) keyspace() []string {
	if s.Position == 0 {
		return nil
	}
	return []string{fmt.Sprintf("db0:keys=%d,expires=0,avg_ttl=0", s.Position)}
}

func (s Server) role() []any {
	if s.Role == trace.Primary {
		replicas := []any{}
		for _, r := range s.replicas() {
			replicas = append(replicas, []any{r.Address, strconv.Itoa(s.Port), strconv.Itoa(r.Position)})
		}
		return []any{"master", s.Position, replicas}
	}
	if !s.Linked {
		return []any{"slave", cmp.Or(s.Upstream, nobody), s.Port, "connect", -1}
	}
	return []any{"slave", s.Upstream, s.Port, "connected", s.Position}
}
