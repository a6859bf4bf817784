package proxy_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/proxy"
)

// watch returns a function that waits for the next event, and names it with the whole seconds since the watch began.
func (r *rig) watch(namespace, from string) (next func() string) {
	w, start := must(r.client.CoreV1().ConfigMaps(namespace).Watch(r.ctx, metav1.ListOptions{ResourceVersion: from})),
		time.Now()
	r.Cleanup(w.Stop)
	return func() string {
		event, open := <-w.ResultChan()
		name := "end"
		if object, ok := event.Object.(*corev1.ConfigMap); ok {
			name = object.Name
		} else if open {
			name = string(event.Type)
		}
		return fmt.Sprint(name, " ", time.Since(start).Truncate(time.Second))
	}
}

func TestLagKeepsOrderAndIsFlushedAtItsEnd(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		next := r.watch(mine, "")
		r.inject(proxy.Fault{Effect: proxy.Lag, Resource: "pods", Delay: time.Hour})
		end := r.inject(proxy.Fault{Effect: proxy.Lag, Resource: "configmaps", Delay: 10 * time.Second})
		r.put(mine, "a")
		time.Sleep(5 * time.Second)
		r.put(mine, "b")
		r.put(mine, "c")
		r.equal("late", next(), "a 10s")
		end()
		r.put(mine, "d")
		r.equal("flushed", next()+next()+next(), "b 10sc 10sd 10s")
		r.equal("fired", r.fired, 3)
	})
}

func TestAnOutageBreaksWatchesAndRefusesEverything(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		next := r.watch(mine, "")
		end := r.inject(proxy.Fault{Effect: proxy.Outage})
		r.equal("watch", next(), "end 0s")
		r.equal("create", apierrors.IsServiceUnavailable(r.create("a")), true)
		_, err := r.client.Discovery().ServerVersion()
		r.equal("discovery", apierrors.IsServiceUnavailable(err), true)
		end()
		must(r.client.Discovery().ServerVersion())
		r.equal("afterwards", r.create("a"), nil)
		r.equal("requests", r.recorded(), "watch 200, watch 200 broke, create 503 injected, create 201")
	})
}

func TestOnlyAWatchThatWasWantedIsRecordedAsBroken(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		must(r.maps.Watch(r.ctx, metav1.ListOptions{})).Stop()
		time.Sleep(time.Second)
		r.equal("stopped", r.recorded(), "watch 200")

		old := r.put(theirs, "a").GetResourceVersion()
		r.put(theirs, "b")
		next := r.watch(mine, "")
		r.server.Restart()
		r.equal("restart", next(), "end 0s")
		r.equal("ended by the server", r.recorded(), "watch 200, watch 200 broke")

		w := must(r.maps.Watch(r.ctx, metav1.ListOptions{ResourceVersion: old}))
		r.equal("event", (<-w.ResultChan()).Type, watch.Error)
		w.Stop()
		r.equal("expired", r.recorded(), "watch 200, watch 200 broke")
	})
}

func TestCutEndsOnlyItsOwnWatches(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		old, oldNext := r.connection, r.watch(mine, "")
		r.connect(nil)
		next := r.watch(mine, "")
		r.step(old.Cut)
		r.step(old.Cut)
		r.put(mine, "a")
		r.equal("cut", oldNext(), "end 0s")
		r.equal("other", next(), "a 0s")
		r.equal("requests", r.recorded(), "watch 200, watch 200")
	})
}

func TestACallerMayGiveUpOnLateEvents(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		ctx, cancel := context.WithTimeout(r.ctx, 5*time.Second)
		defer cancel()
		start := time.Now()
		body := must(r.client.CoreV1().RESTClient().Get().Resource("configmaps").Param("watch", "true").Stream(ctx))
		defer body.Close()
		r.inject(proxy.Fault{Effect: proxy.Lag, Delay: time.Minute})
		r.server.Restart()
		_, _ = io.ReadAll(body)
		r.equal("blocked for", time.Since(start), 5*time.Second)
	})
}

func TestAStaleViewIsServedOnlyWhereAnyVersionWillDo(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		old := r.put(mine, "a").GetResourceVersion()
		newest := r.put(mine, "b").GetResourceVersion()
		r.connect(&proxy.StaleView{Resource: "configmaps", Revision: old, For: 7500 * time.Millisecond,
			Fired: func() { r.fired++ }})
		list := func(version string) *corev1.ConfigMapList {
			return must(r.maps.List(r.ctx, metav1.ListOptions{ResourceVersion: version, Limit: 500}))
		}
		r.equal("a current list", names(list("")), "a b")
		r.equal("a list no older than", names(list(newest)), "a b")
		must(r.maps.Get(r.ctx, "b", metav1.GetOptions{}))
		must(r.client.CoreV1().Secrets(mine).List(r.ctx, metav1.ListOptions{ResourceVersion: "0"}))
		_, err := r.maps.Watch(r.ctx,
			metav1.ListOptions{SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan})
		r.equal("a streaming list is turned off", apierrors.IsInvalid(err), true)
		r.equal("fired early", r.fired, 0)

		stale := list("0")
		r.equal("any version", names(stale)+"@"+stale.ResourceVersion, "a@"+old)
		r.equal("the rest", r.watch(mine, stale.ResourceVersion)(), "b 7s")
		r.equal("afterwards", names(list("0")), "a b")
		r.equal("fired", r.fired, 1)
	})
}
