package envtest

import (
	"context"
	"errors"
)

// managedSpace is a space whose controllers are those of kube-controller-manager.
type managedSpace struct {
	*space
	paused  bool
	unwatch func() bool
}

// PauseController freezes all of kube-controller-manager.
func (s *managedSpace) PauseController(_ context.Context, paused bool) error {
	if paused == s.paused {
		return nil // a pause in force may be another run's
	}
	s.paused = paused
	return s.plane.PauseControllers(paused)
}

func (s *managedSpace) Close(ctx context.Context, dir string) error {
	s.unwatch()
	return errors.Join(s.PauseController(ctx, false), s.space.Close(ctx, dir))
}
