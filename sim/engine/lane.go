package engine

import (
	"hash/fnv"
	"math/rand/v2"
	"time"
)

// Latencies stay well under the second of grace that an operator has to learn a fact.
const (
	leastLatency = 100 * time.Microsecond
	usualLatency = 3 * time.Millisecond
	slowLatency  = 40 * time.Millisecond
	stallLatency = 200 * time.Millisecond
)

// A lane has its own random source, so that one step more in one lane does not reshuffle the others.
type lane struct {
	random *rand.Rand
	spread time.Duration
	last   time.Time
}

func newLane(seed uint64, name string) *lane {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	l := &lane{random: rand.New(rand.NewPCG(seed, hash.Sum64())), spread: usualLatency}
	// A lane that is slow for a whole run finds races that independent draws rarely do.
	if l.random.IntN(6) == 0 {
		l.spread = slowLatency
	}
	return l
}

func (l *lane) latency() time.Duration {
	spread := l.spread
	if l.random.IntN(50) == 0 {
		spread = stallLatency
	}
	return leastLatency + time.Duration(l.random.Int64N(int64(spread)))
}
