package sim_test

import (
	"context"
	"net/http"
	"path"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim"
)

// slowList holds back the lists and watches of one resource, and lets reads of its objects through.
type slowList struct {
	resource string
	released chan struct{}
	// read has the names of the objects that were read.
	read sync.Map
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (s *slowList) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		parent, last := path.Split(request.URL.Path)
		if last == s.resource {
			select {
			case <-s.released:
			case <-request.Context().Done():
			}
		}
		response, err := next.RoundTrip(request)
		if err == nil && path.Base(parent) == s.resource {
			s.read.Store(last, true)
		}
		return response, err
	})
}

func (s *slowList) wasRead(obj kube.Object) bool {
	_, read := s.read.Load(obj.GetName())
	return read
}

var _ = Describe("An owner that the collector has read, and that no watch has brought,", func() {
	var (
		list                            *slowList
		home                            string
		crd, owner, dependent, survivor kube.Object
	)
	prepare := func(ctx context.Context, kind string) {
		list = &slowList{resource: strings.ToLower(kind) + "s", released: make(chan struct{})}
		slowed := rest.CopyConfig(config)
		slowed.Wrap(list.wrap)
		DeferCleanup(must(sim.Attach(context.WithoutCancel(ctx), slowed)).Stop)

		var manifest string
		crd, manifest = define(ctx, kind, "Namespaced")
		home = newNamespace().GetName()
		owner, survivor = create(home, manifest), create(home, manifest)
		dependent = create(home, note, owner)
		Eventually(list.wasRead).WithArguments(owner).Should(BeTrue())
	}

	It("loses its dependents when the first list comes without it", func(ctx SpecContext) {
		prepare(ctx, "Gadget")
		kept := create(home, note, survivor)
		Eventually(list.wasRead).WithArguments(survivor).Should(BeTrue())
		remove(owner, background)
		close(list.released)
		awaitGone(dependent)
		Consistently(latest(kept)).Should(HaveField("DeletionTimestamp", BeNil()))
	})

	It("loses its dependents when its kind is removed", func(ctx SpecContext) {
		prepare(ctx, "Gizmo")
		remove(crd, background)
		awaitGone(crd, dependent)
	})
})
