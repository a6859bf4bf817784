package controllers_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/garbage"
	"github.com/seatrial/seatrial/sim/internal/statefulset"
	"github.com/seatrial/seatrial/sim/internal/volumes"
)

// model is the simulated controllers on the in-memory server, in virtual time.
type model struct {
	kinds   *apiserver.Kinds
	sets    statefulset.Behaviour
	volumes volumes.Behaviour
	// tamper, if set, changes each object that a controller creates or updates.
	tamper func(kube.Object)
}

func newModel(kubernetes string) (model, error) {
	kinds, err := apiserver.CompileFor(kubernetes, nil)
	if err != nil {
		return model{}, err
	}
	v := version.MustParseGeneric(kubernetes)
	return model{kinds: kinds, sets: statefulset.BehaviourOf(v), volumes: volumes.BehaviourOf(v)}, nil
}

// bubbles share the suite's *testing.T, so they take turns.
var bubbles sync.Mutex

// play takes a script through the model. The seed decides the order in which the controllers act and learn.
func (m model) play(seed int64, next script) (played sequence, moments []moment, err error) {
	bubbles.Lock()
	defer bubbles.Unlock()
	synctest.Test(suite, func(*testing.T) {
		var failure error
		fail := func(err error) { failure = errors.Join(failure, err) }
		ctx, r := context.Background(), newRecord()
		server := apiserver.New(apiserver.Options{Kinds: m.kinds, Seed: seed, Unsupported: fail})
		env := control.Env{
			Engine: engine.Virtual(seed), Cache: &kube.Cache{}, Namespace: "model", Fail: fail,
			API: func(string) kube.API { return tampering{server.API(), m.tamper} },
		}
		server.Subscribe(env.Namespace, kube.Subscriber{Changed: func(change kube.Change) {
			r.take(change)
			env.Engine.Post(kube.KindOf(change.Object).Kind, 0, func() { env.Cache.Apply(change) })
		}})
		statefulset.Start(ctx, env, m.sets)
		garbage.StartCollector(ctx, env)
		volumes.Start(ctx, env, volumes.Timing{Bind: aDay * time.Second, Grow: aDay * time.Second}, m.volumes)

		if _, err = server.API().Create(ctx, volumes.DefaultClass()); err != nil {
			return
		}
		wait := func() {
			_, err := env.Engine.Run(ctx, time.Now().Add(time.Minute), func() bool { return false })
			fail(err)
		}
		played, moments, err = play(stage{ctx: ctx, api: server.API(), namespace: env.Namespace}, r, next, func(step) error {
			wait()
			// Only here is the model nudged too: elsewhere it must wake by itself.
			if set := env.Cache.Get(kube.Ref{Kind: kube.StatefulSetKind, Namespace: env.Namespace, Name: setName}); set != nil &&
				kube.Terminating(set) {
				_, err := nudge(ctx, server.API(), []kube.Object{set}, time.Now().Unix())
				fail(err)
				wait()
			}
			return failure
		})
	})
	return played, moments, err
}

type tampering struct {
	kube.API
	tamper func(kube.Object)
}

func (t tampering) changed(obj kube.Object) kube.Object {
	if t.tamper != nil {
		obj = kube.Copy(obj)
		t.tamper(obj)
	}
	return obj
}

func (t tampering) Create(ctx context.Context, obj kube.Object) (kube.Object, error) {
	return t.API.Create(ctx, t.changed(obj))
}

func (t tampering) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	return t.API.Update(ctx, t.changed(obj), subresource)
}
