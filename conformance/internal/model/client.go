package model

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// Client is the application that writes to the database, from the resource's first settle until its deletion.
// It makes a new connection for each write, and so goes wherever its Services lead at that moment.
type Client struct {
	// Routes are where it writes now.
	Routes replication.Routes

	state   *State
	started bool
	// services are those that it uses, and members the ones that all of them lead to.
	services []string
	members  []*Member
	// sure says that the services were chosen when there was a replica to tell the primary from.
	sure bool
	// routedBy holds, for each pod, the event that last put it within the client's reach.
	routedBy map[string]*trace.Event
}

// Services names those that must lead to the primary. With none, clients find it by themselves among the ready members.
func (c *Client) Services() []string {
	if c.sure {
		return c.services
	}
	return c.choose()
}

// choose takes every Service that leads to a primary. Clients write only where all of them lead, so a Service for all
// members does not widen the one for the primary. Nothing here depends on names or labels.
func (c *Client) choose() (chosen []string) {
	s := c.state
	if name := s.Contract.Members.Primary.Service; name != "" {
		return []string{strings.ReplaceAll(name, "{resource}", s.Header.Resource.Name)}
	}
	var withAddress []*corev1.Service
	for _, service := range kube.List[*corev1.Service](&s.Objects.Main, serviceKind) {
		if !s.Objects.Owned(service) || s.Members.NamedIn(service) != nil {
			continue
		}
		if service.Spec.ClusterIP != corev1.ClusterIPNone {
			withAddress = append(withAddress, service)
		}
		_, ready := network.Backends(&s.Objects.Main, service)
		if slices.ContainsFunc(ready, func(pod *corev1.Pod) bool { return s.Replication.Of(pod.Name).IsPrimary() }) {
			chosen = append(chosen, service.Name)
		}
	}
	// If the only way in selects no pod at all, then it is still waiting for the primary.
	if len(withAddress) == 1 && len(withAddress[0].Spec.Selector) > 0 && s.Replication.Wanted() > 1 {
		if selected, _ := network.Backends(&s.Objects.Main, withAddress[0]); len(selected) == 0 {
			chosen = append(chosen, withAddress[0].Name)
		}
	}
	slices.Sort(chosen)
	return chosen
}

// reach returns the members that all of some Services lead to.
func (c *Client) reach(services []string) []*Member {
	s := c.state
	reached, direct := s.Replication.Members(), true
	for _, name := range services {
		service := kube.Get[*corev1.Service](&s.Objects.Main, serviceKind, s.Header.Namespace, name)
		if service == nil {
			return nil
		}
		// Whoever keeps the endpoints of a Service with no selector is taken to keep them right.
		if len(service.Spec.Selector) > 0 {
			_, ready := network.Backends(&s.Objects.Main, service)
			reached = slices.DeleteFunc(reached, func(m *Member) bool { return !slices.Contains(ready, m.Pod()) })
			direct = false
		}
	}
	return slices.DeleteFunc(reached, func(m *Member) bool { return direct && !m.Available() })
}

func (c *Client) adoptServices(settle *trace.Event) {
	if size := c.state.Replication.Wanted(); size > 0 {
		c.started, c.services = true, c.choose()
		c.sure = size > 1 && len(c.services) > 0
	}
	c.route(settle)
}

func (c *Client) route(e *trace.Event) {
	if !c.state.Resource.Lives() {
		*c = Client{state: c.state}
	}
	routes := replication.Routes{Alone: c.state.Replication.Wanted() == 1}
	if c.started {
		c.members = c.reach(c.services)
	}
	if c.routedBy == nil {
		c.routedBy = map[string]*trace.Event{}
	}
	for _, m := range c.members {
		if routes.Pods = append(routes.Pods, m.Name); !slices.Contains(c.Routes.Pods, m.Name) {
			c.routedBy[m.Name] = e
		}
	}
	c.Routes = routes
}

func newReplication(s *State) Replication {
	return Replication{state: s, Client: Client{state: s}, byPod: map[string]*Replica{}}
}
