package kind

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

func (s *session) SetFaults(ctx context.Context, pod string, faults fault.Member) error {
	holds := faults.HoldJoining || faults.HoldLeaving || faults.HoldTerminating
	if reason, cannot := s.cluster.Traits().Cannot[fault.HoldMembers]; holds && cannot {
		return fmt.Errorf("kind cannot %s: %s", fault.HoldMembers, reason)
	}
	if now, _ := s.view.snapshot().get(kube.PodKind, pod).(*corev1.Pod); faults.NodeLost &&
		(!s.hasSpare() || now != nil && now.Spec.NodeName == s.cluster.node.String()) {
		return fmt.Errorf("%w: %s shares its node with the control plane", clusters.ErrCannot, pod)
	}
	// Only SetFaults writes the faults, so it may read them without the lock.
	wasLost := s.faults.wanted[pod].NodeLost
	return s.run.Engine.Aside(func() error {
		// A node takes a while to start, and the other members need their orders meanwhile.
		if wasLost && !faults.NodeLost {
			if err := s.cluster.startSpare(ctx); err != nil {
				return err
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults.wanted[pod] = faults
		if !faults.CrashLoop {
			delete(s.faults.crashed, pod)
		}
		if faults.NodeLost && !wasLost {
			if err := s.loseSpare(ctx); err != nil {
				return err
			}
		}
		return s.syncFaults(ctx)
	})
}

// syncFaults makes the faults hold for the pods that are there now.
func (s *session) syncFaults(ctx context.Context) error {
	now := s.view.snapshot()
	if err := errors.Join(s.provideImages(ctx, now), s.giveOrders(now), s.growVolumes(ctx, now)); err != nil {
		return err
	}
	if s.placement != nil {
		isHeld := func(pod string) bool { return s.faults.wanted[pod].HoldPending }
		if err := s.placement.release(ctx, s.run.Recorded("scheduler", s.cluster.api), now, isHeld); err != nil {
			return err
		}
	}
	if err := s.faults.sync(ctx, now); err != nil {
		return err
	}
	return s.giveOrders(s.view.snapshot())
}
