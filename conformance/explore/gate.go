package explore

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// gate lets more than a safe number of runs go at once only while the cores are idle. An operator that is starved of them looks slow, and is blamed for it.
type gate struct {
	safe   int
	busy   func() bool
	inside atomic.Int64
	queue  sync.Mutex
}

// enter gives up waiting if the context ends. Each call needs one of leave.
func (g *gate) enter(ctx context.Context) {
	const look = 40 * time.Millisecond
	g.queue.Lock()
	defer g.queue.Unlock()
	// It looks only after a pause, so that the last one in has begun to show.
	for idle := false; !idle && g.safe > 0 && g.inside.Load() >= int64(g.safe) && ctx.Err() == nil; idle = !g.busy() {
		time.Sleep(look)
	}
	g.inside.Add(1)
}

func (g *gate) leave() { g.inside.Add(-1) }

// coresAreBusy reports whether more threads want to run just now than there are cores. Where the system does not say, they are.
func coresAreBusy() bool {
	data, _ := os.ReadFile("/proc/loadavg") // only Linux has it
	var average float64
	var runnable int
	_, err := fmt.Sscanf(string(data), "%f %f %f %d/", &average, &average, &average, &runnable)
	// The thread that asks is one of them.
	return err != nil || runnable-1 > runtime.GOMAXPROCS(0)
}
