package engine

import "time"

type step struct {
	lane   string
	rank   string
	due    time.Time
	serial uint64
	run    func()
	// serves says that the step may run during Await.
	serves bool
}

// queue is a heap of steps, earliest first.
type queue []*step

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q queue) Less(i, j int) bool {
	if q[i].due.Equal(q[j].due) {
		return q[i].serial < q[j].serial
	}
	return q[i].due.Before(q[j].due)
}

func (q *queue) Push(s any) { *q = append(*q, s.(*step)) } //nolint:forcetypeassert // only steps are pushed

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
