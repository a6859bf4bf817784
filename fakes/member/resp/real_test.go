package resp

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// realCluster is real servers, each at its own loopback address.
type realCluster struct {
	t       *testing.T
	port    int
	dirs    []string
	running []*exec.Cmd
	clients []*redis.Client
}

func address(i int) string { return fmt.Sprint("127.0.0.", 11+i) }

func newRealCluster(t *testing.T) *realCluster {
	t.Helper()
	logging.Disable()
	// The port stays taken at 127.0.0.1, so that no other cluster gets it.
	reserved, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &realCluster{t: t, port: reserved.Addr().(*net.TCPAddr).Port, running: make([]*exec.Cmd, size)}
	for i := range size {
		c.dirs = append(c.dirs, t.TempDir())
		c.clients = append(c.clients, redis.NewClient(&redis.Options{Addr: fmt.Sprint(address(i), ":", c.port)}))
	}
	t.Cleanup(func() {
		for i := range size {
			c.kill(i, false)
			c.clients[i].Close()
		}
		reserved.Close()
	})
	return c
}

func (c *realCluster) start(i int) {
	c.running[i] = exec.Command(*server, "--bind", address(i), "--port", strconv.Itoa(c.port), "--dir", c.dirs[i],
		"--bind-source-addr", address(i), "--protected-mode", "no", "--save", "", "--repl-diskless-sync-delay", "0")
	if err := c.running[i].Start(); err != nil {
		c.running[i] = nil
		c.t.Fatal(err)
	}
	c.await("a server to start", func() bool { return c.info(i)["loading"] == "0" })
}

func (c *realCluster) kill(i int, keepsData bool) {
	if c.running[i] == nil {
		return
	}
	if keepsData {
		c.await("the data to be saved", func() bool { return c.clients[i].Save(context.Background()).Err() == nil })
	}
	_ = c.running[i].Process.Kill() // Wait says the same
	_ = c.running[i].Wait()         // it was killed
	if c.running[i] = nil; !keepsData {
		os.Remove(filepath.Join(c.dirs[i], "dump.rdb"))
	}
}

// do returns the status reply, or the error.
func (c *realCluster) do(i int, command Command) string {
	args := make([]any, len(command))
	for n, word := range command {
		args[n] = word
	}
	reply, err := c.clients[i].Do(context.Background(), args...).Text()
	if err != nil {
		return "-" + err.Error()
	}
	return "+" + reply
}

func (c *realCluster) info(i int) map[string]string {
	if c.running[i] == nil {
		return nil
	}
	return parseInfo(c.clients[i].Info(context.Background()).Val())
}

// infos has the info of each server, by address.
func (c *realCluster) infos() map[string]map[string]string {
	all := map[string]map[string]string{}
	for i := range size {
		all[address(i)] = c.info(i)
	}
	return all
}

func (c *realCluster) keys(i int) []string {
	return slices.Sorted(slices.Values(c.clients[i].Keys(context.Background(), "*").Val()))
}

// rest waits until replication has nothing left to do. It asks only the servers, and never the model.
func (c *realCluster) rest() {
	c.await("replication to rest", func() bool {
		infos := c.infos()
		for i := range size {
			if info := infos[address(i)]; c.running[i] != nil && !isAtRest(info, infos) {
				return false
			}
		}
		return true
	})
}

func isAtRest(info map[string]string, all map[string]map[string]string) bool {
	if info["master_failover_state"] != "no-failover" || info["loading"] != "0" {
		return false
	}
	top := topOf(info, all)
	switch {
	case info["role"] == "master":
		return hasAllOnline(info, all)
	case top["role"] != "master":
		return all[info["master_host"]] != nil || info["master_link_status"] == "down"
	}
	return info["master_link_status"] == "up" && info["master_replid"] == top["master_replid"] &&
		info["master_repl_offset"] == top["master_repl_offset"]
}

// hasAllOnline reports whether a primary has as many replicas online as there are servers that follow it.
func hasAllOnline(primary map[string]string, all map[string]map[string]string) bool {
	n := strings.Count(fmt.Sprint(primary), "state=online")
	for _, info := range all {
		if all[info["master_host"]]["run_id"] == primary["run_id"] {
			n--
		}
	}
	return n == 0
}

// topOf follows a chain of replicas for as long as it can be.
func topOf(info map[string]string, all map[string]map[string]string) map[string]string {
	for range size {
		if info["role"] == "slave" {
			info = all[info["master_host"]]
		}
	}
	return info
}

func (c *realCluster) await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func parseInfo(text string) map[string]string {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[key] = value
		}
	}
	return fields
}
