package conformance_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/reports"
)

// greeting tells each caller the member's phase.
type greeting struct{}

func (greeting) Serve(ctx context.Context, conn net.Conn, m member.Handle) {
	if state, err := m.State(ctx); err == nil {
		fmt.Fprint(conn, state.Member.Phase)
	}
}

func TestASuiteTakesAProtocol(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	text, err := os.ReadFile(ordersTarget)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.CopyFS(dir, os.DirFS("testdata"))).To(Succeed())
	file := filepath.Join(dir, "coded.yaml")
	g.Expect(os.WriteFile(file, append(text, "members: {coded: [9042]}\n"...), 0o600)).To(Succeed())

	var heard []byte
	operator := func(ctx context.Context, env conformance.Env) error {
		go func() {
			time.Sleep(time.Minute)
			if conn, err := env.Dial(ctx, "tcp", "shop-0:9042"); err == nil {
				defer conn.Close()
				heard, _ = io.ReadAll(conn)
			}
		}()
		return orders{}.run(ctx, env)
	}
	cases, err := conformance.Suite{
		Target: file, Operator: operator, Scenarios: []string{"scale-up"},
		Protocols: map[int]member.Protocol{9042: greeting{}},
	}.Cases()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(cases[0].Run(t.Context(), t)).To(HaveField("Verdict", reports.Pass))
	g.Expect(string(heard)).To(Equal("joined"))
}
