package live_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

// gate refuses a feed's new requests while it is shut, so that a spec can write while nobody watches.
type gate struct {
	next http.RoundTripper
	shut atomic.Bool
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	if g.shut.Load() {
		return nil, errors.New("the gate is shut")
	}
	return g.next.RoundTrip(request)
}

func watchThroughGate(c cluster) (*live.Feed, *gate) {
	g, config := &gate{}, c.Config()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		g.next = next
		return g
	})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel() // which must not end the feed
	feed := must(live.Watch(ctx, config))
	DeferCleanup(feed.Close)
	return feed, g
}

var _ = Describe("Feed", func() {
	It("delivers every change, in order, as the writer saw it", func(ctx SpecContext) {
		namespace := shared.namespace(ctx)
		old := must(shared.Create(ctx, configMap(namespace, "a")))
		feed, _ := watchThroughGate(shared)
		seen, began := subscribe(feed, namespace), time.Now()

		var written []kube.Object
		for i := range 100 {
			written = append(written, shared.touch(ctx, old, i))
		}
		Eventually(seen.Changes).Should(HaveLen(len(written)))
		for i, change := range seen.Changes() {
			Expect(change.Object).To(Equal(written[i]))
			Expect(change.At).To(And(BeTemporally(">", began), BeTemporally("<", time.Now())))
			began = change.At.Add(-time.Nanosecond)
		}
	})

	It("gives each subscriber its namespace and the objects in it, less Events", func(ctx SpecContext) {
		feed, _ := watchThroughGate(shared)
		mine, twin, cancelled, theirs := subscribe(feed, "mine"), subscribe(feed, "mine"), subscribe(feed, "mine"),
			subscribe(feed, "default")
		cancelled.cancel()

		must(shared.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "mine"}}))
		must(shared.Create(ctx, object(
			`{apiVersion: v1, kind: Event, metadata: {namespace: mine, name: e}, involvedObject: {namespace: mine}}`)))
		custom := must(shared.Create(ctx, widget("mine")))
		shared.remove(ctx, must(shared.Create(ctx, configMap("mine", "a"))))
		must(shared.Create(ctx, configMap("default", "theirs")))

		want := ConsistOf("ADDED Namespace mine", "ADDED Widget w", "ADDED ConfigMap a", "DELETED ConfigMap a")
		Eventually(mine.Lines).Should(want)
		Eventually(twin.Lines).Should(want)
		Eventually(theirs.Lines).Should(ContainElement("ADDED ConfigMap theirs"))
		feed.Close()
		Expect(mine.Lines()).To(want)
		Expect(mine.Changes()).To(ContainElement(HaveField("Object", custom)))
		Expect(theirs.Lines()).NotTo(ContainElement("ADDED ConfigMap a"))
		Expect(cancelled.Lines()).To(BeEmpty())
	})

	It("loses nothing across a restart of the API server", func(ctx SpecContext) {
		namespace := shared.namespace(ctx)
		feed, gate := watchThroughGate(shared)
		seen := subscribe(feed, namespace)
		kept, custom := must(shared.Create(ctx, configMap(namespace, "kept"))), must(shared.Create(ctx, widget(namespace)))

		gate.shut.Store(true)
		Expect(shared.RestartAPI(ctx)).To(Succeed())
		shared.touch(ctx, kept, 1)
		shared.touch(ctx, kept, 2)
		shared.remove(ctx, must(shared.Create(ctx, configMap(namespace, "brief"))))
		shared.remove(ctx, custom)
		gate.shut.Store(false)

		Eventually(seen.Lines).Should(ConsistOf(
			"ADDED ConfigMap kept", "MODIFIED ConfigMap kept", "MODIFIED ConfigMap kept",
			"ADDED ConfigMap brief", "DELETED ConfigMap brief", "ADDED Widget w", "DELETED Widget w"))
	})

	It("reports a gap, where it made a difference, when the server has forgotten", func(ctx SpecContext) {
		forgetful := startCluster(ctx, controlplane.Options{WatchCache: true})
		DeferCleanup(forgetful.Stop)
		busy, calm := forgetful.namespace(ctx), forgetful.namespace(ctx)
		objects := map[string]kube.Object{"calm": must(forgetful.Create(ctx, configMap(calm, "calm")))}
		for _, name := range []string{"same", "changed", "replaced", "gone"} {
			objects[name] = must(forgetful.Create(ctx, configMap(busy, name)))
		}
		feed, gate := watchThroughGate(forgetful)
		inBusy, inCalm := subscribe(feed, busy), subscribe(feed, calm)

		gate.shut.Store(true)
		forgetful.touch(ctx, objects["changed"], 0)
		Eventually(inBusy.Lines).Should(HaveLen(1)) // a watch that is open passes the gate
		Expect(forgetful.RestartAPI(ctx)).To(Succeed())
		forgetful.touch(ctx, objects["changed"], 1)
		forgetful.remove(ctx, objects["replaced"])
		must(forgetful.Create(ctx, configMap(busy, "replaced")))
		forgetful.remove(ctx, objects["gone"])
		Expect(forgetful.RestartAPI(ctx)).To(Succeed())
		gate.shut.Store(false)

		Eventually(inBusy.Lines).Should(Equal([]string{
			"MODIFIED ConfigMap changed", "GAP ConfigMap", "MODIFIED ConfigMap changed",
			"DELETED ConfigMap replaced", "ADDED ConfigMap replaced", "DELETED ConfigMap gone",
		}))
		Expect(slices.IsSortedFunc(inBusy.Changes(), func(a, b kube.Change) int {
			return int(kube.Revision(a.Object)) - int(kube.Revision(b.Object))
		})).To(BeTrue())
		forgetful.touch(ctx, objects["calm"], 1)
		Eventually(inCalm.Lines).Should(Equal([]string{"MODIFIED ConfigMap calm"}))
	})

	It("does not start without the right to watch", func(ctx SpecContext) {
		config := shared.Config()
		config.Impersonate = rest.ImpersonationConfig{UserName: "nobody"}
		Expect(live.Watch(ctx, config)).Error().To(MatchError(MatchRegexp(`^watching \w+: .*forbidden`)))
	})
})
