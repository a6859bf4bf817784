package codecover

import (
	"sync"

	"github.com/seatrial/seatrial/internal/lockstep"
)

// Collector takes the coverage of the processes of one binary. The zero value is ready.
type Collector struct {
	mu sync.Mutex
	// program is nil until a process has told it, which one that was built without -cover never does.
	program *Program
}

// Into returns the function that adds a stopping process's coverage to a run's reach. Coverage is only reported, so a
// process that cannot give it is passed over.
func (c *Collector) Into(reach *Reach, withPackages bool) func(take func(withMeta bool) (lockstep.Coverage, error)) {
	return func(take func(withMeta bool) (lockstep.Coverage, error)) {
		c.mu.Lock()
		defer c.mu.Unlock()
		taken, err := take(c.program == nil)
		if err == nil && c.program == nil {
			c.program, err = ReadProgram(taken.Meta)
		}
		if err == nil && c.program.Mark(reach, taken.Counters) == nil && withPackages {
			reach.Packages = c.program.Packages
		}
	}
}
