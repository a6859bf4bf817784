package operator

import (
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Dialer connects to a member.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// callTimeout keeps a member that hangs from holding up the other caches for long.
const callTimeout = 2 * time.Second

// do sends one command. It never tries again, since the cluster may have changed by then.
func (dial Dialer) do(ctx context.Context, m *Member, command ...any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	valkey := redis.NewClient(&redis.Options{
		Addr: net.JoinHostPort(m.Address, strconv.Itoa(port)), Dialer: dial,
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, Protocol: 2, DisableIdentity: true,
		ReadBufferSize: 1 << 10, WriteBufferSize: 1 << 10,
	})
	defer valkey.Close()
	return valkey.Do(ctx, command...).Text()
}

// ask fills in what a member says of itself.
func (dial Dialer) ask(ctx context.Context, m *Member) error {
	text, err := dial.do(ctx, m, "INFO", "replication")
	if err != nil {
		return err
	}
	info := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[key] = value
	}
	if m.Offset, err = strconv.Atoi(info["master_repl_offset"]); err != nil {
		return err
	}
	m.Answers, m.IsPrimary = true, info["role"] == "master"
	m.Upstream, m.Linked = info["master_host"], info["master_link_status"] == "up"
	return nil
}
