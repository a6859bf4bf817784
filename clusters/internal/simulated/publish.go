package simulated

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

var requestInfo = apirequest.RequestInfoFactory{
	APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api"),
}

// publisher is the operator's way to the API server. The first request for a resource waits until the objects are
// there that a real cluster would have had all along, so an operator cannot tell that they were made for it.
type publisher struct {
	session *Session
	// done holds the resources that have been published. It is read from any goroutine.
	done sync.Map
	// unwatchNodes is nil until there are Nodes to watch.
	unwatchNodes func()
}

// RoundTrip implements http.RoundTripper.
func (p *publisher) RoundTrip(request *http.Request) (*http.Response, error) {
	s := p.session
	resource := resourceOf(request.URL.Path)
	if !s.controllers.Publishes(resource) {
		return s.server.Transport.RoundTrip(request)
	}
	if _, done := p.done.Load(resource); !done {
		var err error
		if stepErr := s.run.Engine.Call("publish "+resource.Resource, func() { err = p.publish(resource) }); stepErr != nil {
			return nil, stepErr
		}
		if err != nil {
			return nil, err
		}
	}
	if s.seat != nil && (resource == controllers.Nodes || resource == controllers.Volumes) {
		request = narrow(request, s.seat.selector())
	}
	return s.server.Transport.RoundTrip(request)
}

// resourceOf is empty for a path that names no resource. Every request passes here, so it does without requestInfo.
func resourceOf(path string) (resource schema.GroupResource) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	switch {
	case len(parts) > 2 && parts[0] == "api":
		parts = parts[2:]
	case len(parts) > 3 && parts[0] == "apis":
		resource.Group, parts = parts[1], parts[3:]
	default:
		return resource
	}
	if len(parts) > 1 && parts[0] == "watch" {
		parts = parts[1:]
	}
	if len(parts) > 2 && parts[0] == "namespaces" {
		parts = parts[2:]
	}
	resource.Resource = parts[0]
	return resource
}

// narrow adds a label selector to a request for a collection.
func narrow(request *http.Request, selector string) *http.Request {
	info, err := requestInfo.NewRequestInfo(request)
	if err != nil || info.Verb != "list" && info.Verb != "watch" && info.Verb != "deletecollection" {
		return request
	}
	request = request.Clone(request.Context())
	query := request.URL.Query()
	query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+","+selector, ","))
	request.URL.RawQuery = query.Encode()
	return request
}

func (p *publisher) publish(resource schema.GroupResource) error {
	s := p.session
	if _, done := p.done.Load(resource); done {
		return nil
	}
	if resource == controllers.Nodes && p.unwatchNodes == nil {
		p.unwatchNodes = s.server.Feed.Subscribe("", kube.Subscriber{Changed: func(change kube.Change) {
			if kube.KindOf(change.Object) == kube.NodeKind {
				s.run.Engine.Post("cache Node", 0, func() { s.controllers.ObserveNode(change) })
			}
		}})
	}
	if s.seat != nil && (resource == controllers.Nodes || resource == controllers.Volumes) {
		s.seat.used = true
	}
	if err := s.controllers.Publish(resource); err != nil {
		return err
	}
	p.done.Store(resource, true)
	return nil
}

// Leave deletes the run's Nodes and PersistentVolumes from a server that outlasts it. Call it after Stop.
func (s *Session) Leave(ctx context.Context) (err error) {
	if s.seat == nil {
		return nil
	}
	if s.seat.used {
		for _, kind := range []schema.GroupVersionKind{kube.NodeKind, kube.VolumeKind} {
			objects, listErr := s.server.API.List(ctx, kind, "")
			for _, obj := range objects {
				if s.seat.holds(obj) {
					err = errors.Join(err, kube.Purge(ctx, s.server.API, kube.RefOf(obj)))
				}
			}
			err = errors.Join(err, listErr)
		}
	}
	if err == nil {
		s.seat.release()
	}
	return err
}
