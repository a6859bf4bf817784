package proxy_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestWhatIsRecorded(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		made := must(r.maps.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "a-"}},
			metav1.CreateOptions{}))
		want := trace.Request{Verb: "create", Resource: "configmaps", Name: made.Name, Code: 201, UID: made.UID,
			ResourceVersion: made.ResourceVersion}
		r.equal("create", r.last(), want)

		patched := must(r.maps.Patch(r.ctx, made.Name, types.MergePatchType, []byte(`{"data":{"a":"b"}}`),
			metav1.PatchOptions{}))
		want.Verb, want.Code, want.ResourceVersion = "patch", 200, patched.ResourceVersion
		r.equal("patch", r.last(), want)

		must(r.maps.Get(r.ctx, made.Name, metav1.GetOptions{}))
		r.equal("get", r.last(), trace.Request{Verb: "get", Resource: "configmaps", Name: made.Name, Code: 200})

		_, err := r.maps.Update(r.ctx, made, metav1.UpdateOptions{})
		r.equal("conflict", r.last(),
			trace.Request{Verb: "update", Resource: "configmaps", Name: made.Name, Code: 409, Message: err.Error()})

		r.equal("delete", r.maps.Delete(r.ctx, made.Name, metav1.DeleteOptions{}), nil)
		r.equal("deleted", r.last().UID, made.UID)

		must(r.client.Discovery().ServerVersion())
		r.equal("all", r.recorded(), "create 201, patch 200, get 200, update 409, delete 200")
	})
}

func TestADryRunLandsOnNothing(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		r.put(mine, "a")
		r.inject(proxy.Fault{Effect: proxy.CountWrites})
		dryRun := []string{metav1.DryRunAll}
		must(r.maps.Create(r.ctx, configMap(mine, "b"), metav1.CreateOptions{DryRun: dryRun}))
		r.equal("created", r.last().UID, types.UID(""))
		r.equal("delete", r.maps.Delete(r.ctx, "a", metav1.DeleteOptions{DryRun: dryRun}), nil)
		r.equal("deleted", r.last().UID, types.UID(""))
		r.equal("writes", r.fired, 0)
	})
}

func TestNothingIsSentForACallerThatGaveUp(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.ctx)
		cancel()
		r.put(mine, "a")
		request := must(http.NewRequestWithContext(ctx, http.MethodDelete,
			"http://proxy.invalid/api/v1/namespaces/"+mine+"/configmaps/a", nil))
		_, err := r.connection.RoundTrip(request) //nolint:bodyclose // there is no answer
		r.equal("cancelled", errors.Is(err, context.Canceled), true)
		r.equal("deleted", r.stored("a") == nil, false)
	})
}

func TestRequestsThatRaceInOneLaneKeepOneOrder(t *testing.T) {
	orders := map[string]bool{}
	for range 5 {
		inBothEncodings(t, func(r *rig) {
			var callers sync.WaitGroup
			for _, i := range rand.Perm(5) {
				callers.Go(func() { r.equal("create", r.create("m"+strconv.Itoa(i)), nil) })
			}
			callers.Wait()
			order := ""
			for _, request := range r.records {
				order += request.Name + "@" + request.ResourceVersion + " "
			}
			orders[order] = true
		})
	}
	if len(orders) != 1 {
		t.Errorf("one seed gave these orders: %v", orders)
	}
}

func TestRefusePicksItsRequests(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		const none, read, write = "create 201, list 200", "create 201, list 500 injected", "create 500 injected, list 200"
		for i, c := range []struct{ verb, resource, want string }{
			{"", "", "create 500 injected, list 500 injected"},
			{"list", "", read},
			{"write", "configmaps", write},
			{"", "secrets", none},
			{"", "configmaps/status", none},
		} {
			name := "m" + strconv.Itoa(i)
			end := r.inject(proxy.Fault{Effect: proxy.Refuse, Verb: c.verb, Resource: c.resource,
				Code: http.StatusInternalServerError})
			err := r.create(name)
			_, _ = r.maps.List(r.ctx, metav1.ListOptions{})
			end()
			r.equal(c.verb+" "+c.resource, r.recorded(), c.want)
			r.equal("refused", apierrors.IsInternalError(err), r.stored(name) == nil)
		}
		r.equal("fired", r.fired, 4)
	})
}

func TestAFaultMayEndItself(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		r.step(func() {
			var end func()
			end = r.proxy.Inject(proxy.Fault{Effect: proxy.Refuse, Code: http.StatusForbidden, Fired: func() {
				if r.fired++; r.fired == 2 {
					end()
				}
			}})
		})
		for range 3 {
			_ = r.create("a")
		}
		r.equal("requests", r.recorded(), "create 403 injected, create 403 injected, create 201")
	})
}

func TestLoseAnswerLetsTheWriteLand(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		r.inject(proxy.Fault{Effect: proxy.LoseAnswer, Code: http.StatusGatewayTimeout})
		r.equal("timed out", apierrors.IsTimeout(r.create("a")), true)
		r.equal("landed on", r.last().UID, r.stored("a").GetUID())
		_ = r.create("a")
		must(r.maps.List(r.ctx, metav1.ListOptions{}))
		r.equal("requests", r.recorded(), "create 504 injected, create 409, list 200")
	})
}

func TestStall(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		end, start := r.inject(proxy.Fault{Effect: proxy.Stall}), time.Now()
		time.AfterFunc(time.Minute, end)
		impatient, cancel := context.WithTimeout(r.ctx, time.Second)
		defer cancel()
		_, err := r.maps.Create(impatient, configMap(mine, "a"), metav1.CreateOptions{})
		r.equal("gave up", errors.Is(err, context.DeadlineExceeded), true)
		r.equal("waited", r.create("a"), nil)
		r.equal("for", time.Since(start).Truncate(time.Second), time.Minute)
		r.equal("requests", r.recorded(), "create 0 injected, create 201")
	})
}

func TestCutReleasesAStalledRequest(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		r.inject(proxy.Fault{Effect: proxy.Stall})
		time.AfterFunc(time.Second, func() { r.step(r.connection.Cut) })
		r.equal("failed", r.create("a") != nil, true)
		r.equal("stored", r.stored("a"), nil)
	})
}

func TestACrashAfterAWriteHidesItsAnswer(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		r.put(mine, "taken")
		r.step(func() { r.proxy.Inject(proxy.Fault{Effect: proxy.CountWrites, Fired: r.connection.Cut}) })
		_ = r.create("taken")
		must(r.client.CoreV1().Events(mine).Create(r.ctx,
			&corev1.Event{ObjectMeta: metav1.ObjectMeta{Name: "e"}, InvolvedObject: corev1.ObjectReference{Namespace: mine}},
			metav1.CreateOptions{}))
		r.equal("cut by a refusal or an event", r.connection.IsCut(), false)

		r.equal("failed", r.create("a") != nil && r.create("b") != nil, true)
		r.equal("landed on", r.last().UID, r.stored("a").GetUID())
		r.equal("stored after the cut", r.stored("b"), nil)
		r.equal("requests", r.recorded(), "create 409, create 201, create 201")
	})
}
