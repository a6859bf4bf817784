package live_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

// BenchmarkWriteToDelivery times a patch until every feed has it.
// Further feeds stand for operators that watch all namespaces.
func BenchmarkWriteToDelivery(b *testing.B) {
	for _, cache := range []bool{false, true} {
		RegisterTestingT(b)
		c := startCluster(b.Context(), controlplane.Options{WatchCache: cache})
		b.Cleanup(func() { _ = c.Stop() })
		for _, feeds := range []int{1, 8} {
			b.Run(fmt.Sprintf("watch-cache=%t/feeds=%d", cache, feeds), func(b *testing.B) {
				RegisterTestingT(b)
				ctx := b.Context()
				obj := must(c.Create(ctx, configMap(c.namespace(ctx), "a")))
				arrived := make(chan struct{}, feeds)
				for range feeds {
					feed := must(live.Watch(ctx, c.Config()))
					defer feed.Close()
					feed.Subscribe(obj.GetNamespace(), kube.Subscriber{Changed: func(kube.Change) { arrived <- struct{}{} }})
				}
				for i := 0; b.Loop(); i++ {
					c.touch(ctx, obj, i)
					for range feeds {
						<-arrived
					}
				}
			})
		}
		if err := c.Stop(); err != nil {
			b.Fatal(err)
		}
	}
}
