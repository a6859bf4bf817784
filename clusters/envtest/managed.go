package envtest

import (
	"context"
	"errors"
)

// managedSession is a space whose controllers are those of kube-controller-manager.
type managedSession struct {
	*session
	paused  bool
	unwatch func() bool
}

// PauseController freezes all of kube-controller-manager.
func (s *managedSession) PauseController(_ context.Context, paused bool) error {
	if paused == s.paused {
		return nil // a pause in force may be another run's
	}
	s.paused = paused
	return s.plane.PauseControllers(paused)
}

func (s *managedSession) Close(ctx context.Context, dir string) error {
	s.unwatch()
	return errors.Join(s.PauseController(ctx, false), s.session.Close(ctx, dir))
}
