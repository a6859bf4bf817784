package member

import (
	"errors"
	"fmt"
	"slices"
)

// ErrNoMember marks a call to a pod in which nothing is simulated.
var ErrNoMember = errors.New("is no member, so nothing answers there")

// Call answers a request to the member in that pod, and carries it out. It is an error if no member runs there.
func (f *Fleet) Call(pod string, request Request) (Reply, error) {
	called := f.in(pod)
	if called == nil {
		if _, isMember := f.options.Place(pod); !isMember {
			return Reply{}, fmt.Errorf("%s %w", pod, ErrNoMember)
		}
		return Reply{}, fmt.Errorf("%s is not running", pod)
	}
	reply, err := called.process.Answer(called.view(), request, called.deliver)
	if err != nil {
		f.options.Fail(fmt.Errorf("member %s: %w", pod, err))
	}
	if len(reply.Effects) > 0 {
		f.wakeAll()
	}
	return reply, err
}

func (f *Fleet) in(pod string) *fake {
	if i := slices.IndexFunc(f.running, func(m *fake) bool { return m.pod.Name == pod }); i >= 0 {
		return f.running[i]
	}
	return nil
}

func (m *fake) deliver(e Effect) error {
	on := m.fleet.in(e.On)
	if on != m && (on == nil || !m.reaches(on)) {
		return OutOfReach(e)
	}
	on.started = on.started || e.Does == Start
	return on.process.Do(on.view(), e)
}
