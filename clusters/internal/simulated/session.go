// Package simulated runs the simulated controllers and fake members in a namespace of any API server.
package simulated

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
	"github.com/seatrial/seatrial/sim/trace"
)

// Server is an API server, real or in memory.
type Server struct {
	API        kube.API
	Feed       kube.Feed
	URL        *url.URL
	Transport  http.RoundTripper
	Kubernetes string
	// RealControllers says that kube-controller-manager runs beside it.
	RealControllers bool
	// InMemory says that it is the simulator's own.
	InMemory bool
	// Seats is nil unless runs share the server.
	Seats *Seats
}

// Session is a clusters.Session but for RestartAPI and Close, which depend on the server.
type Session struct {
	server      Server
	run         clusters.Run
	namespace   string
	cache       kube.Cache
	controllers *controllers.Controllers
	fleet       *member.Fleet
	operator    activity
	publisher   publisher
	// seat is nil if the run has the server to itself.
	seat *seat
	stop func()
}

// Open makes the namespace and starts the simulation in it.
func Open(ctx context.Context, server Server, run clusters.Run) (*Session, error) {
	s, surroundings := &Session{server: server, run: run}, surroundingsFor(run)
	surroundings.PodIPs = server.InMemory
	if server.Seats != nil {
		var err error
		if s.seat, err = server.Seats.take(); err != nil {
			return nil, err
		}
		surroundings.Labels = s.seat.labels()
	}
	namespace, release := nameFor(run)
	s.namespace, s.publisher.session, s.operator.next = namespace, s, &s.publisher
	life, end := context.WithCancel(ctx)
	api := func(actor string) kube.API { return run.Recorded(actor, server.API) }
	s.fleet = member.NewFleet(life, member.FleetOptions{
		Spec: run.Members, Place: run.Place, Engine: run.Engine, Cache: &s.cache, API: api("member"),
		Journal: run.Journal, Fail: run.Fail,
		SetPodFaults: func(pod string, f fault.Member) { s.controllers.SetFaults(pod, f) },
	})
	s.controllers = controllers.Start(life, controllers.Options{
		Engine: run.Engine, Cache: &s.cache, API: api, Namespace: namespace, Kubernetes: server.Kubernetes,
		NodesOnly: server.RealControllers, Program: s.fleet, Broken: run.Broken, Unschedulable: run.Unschedulable,
		Surroundings: surroundings, OperatorActive: s.operator.last, Fail: run.Fail,
	})
	unsubscribe := server.Feed.Subscribe(namespace, kube.Subscriber{
		Gap: run.Watch.Gap,
		Changed: func(change kube.Change) {
			run.Watch.Changed(change)
			run.Engine.Post("cache "+kube.KindOf(change.Object).Kind, 0, func() { s.cache.Apply(change) })
		},
	})
	s.stop = func() { unsubscribe(); end(); release() }
	if _, err := api(trace.ByScenario).Create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}); err != nil {
		s.stop()
		return nil, errors.Join(fmt.Errorf("making the run's namespace: %w", err), s.Leave(ctx))
	}
	return s, nil
}

// Stop ends the simulation.
func (s *Session) Stop() {
	if s.stop(); s.publisher.unwatchNodes != nil {
		s.publisher.unwatchNodes()
	}
}

// Namespace implements clusters.Session.
func (s *Session) Namespace() string { return s.namespace }

// API implements clusters.Session.
func (s *Session) API() kube.API { return s.server.API }

// Server implements clusters.Session.
func (s *Session) Server() (*url.URL, http.RoundTripper) { return s.server.URL, &s.operator }

// SetFaults implements clusters.Session.
func (s *Session) SetFaults(_ context.Context, pod string, f fault.Member) error {
	s.fleet.SetFaults(pod, f)
	s.controllers.SetFaults(pod, f)
	return nil
}

// KillPod implements clusters.Session.
func (s *Session) KillPod(ctx context.Context, pod *corev1.Pod) error {
	return s.run.Recorded(trace.ByScenario, s.server.API).Delete(ctx, kube.RefOf(pod),
		*metav1.NewPreconditionDeleteOptions(string(pod.UID)))
}

// PauseController implements clusters.Session.
func (s *Session) PauseController(_ context.Context, paused bool) error {
	s.controllers.Pause(paused)
	return nil
}

// Cordon implements clusters.Session.
func (s *Session) Cordon(_ context.Context, node string, cordoned bool) error {
	return s.controllers.Cordon(node, cordoned)
}
