package envtest

import (
	"context"
	"errors"
)

// managedSpace is a space whose controllers are those of kube-controller-manager.
type managedSpace struct {
	*space
	paused bool
}

// PauseController freezes all of kube-controller-manager.
func (s *managedSpace) PauseController(_ context.Context, paused bool) error {
	if paused == s.paused {
		return nil // a pause in force may be another run's
	}
	s.paused = paused
	return s.plane.PauseControllers(paused)
}

// Close fails if the manager has died, since the operator cannot be blamed for what did not happen then.
func (s *managedSpace) Close(ctx context.Context, passed bool, dir string) error {
	err := s.plane.ControllersErr()
	if err == nil {
		err = s.PauseController(ctx, false)
	}
	return errors.Join(err, s.space.Close(ctx, passed, dir))
}
