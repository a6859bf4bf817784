package control

import (
	"context"
	"hash/crc32"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/reference/api"
)

// gather is how long a burst of events gets to arrive, so that one pass sees them all.
const gather = 100 * time.Millisecond

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// enqueue asks for a pass over the object that nameOf picks, if it picks one. Each name has
// its own delay, so the order of passes does not depend on the order of a relist.
func enqueue(nameOf func(client.Object) string) handler.EventHandler {
	add := func(obj client.Object, q queue) {
		if name := nameOf(obj); name != "" {
			spread := time.Duration(crc32.ChecksumIEEE([]byte(name))) % time.Millisecond
			q.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: obj.GetNamespace(), Name: name}},
				gather+spread)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { add(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { add(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { add(e.Object, q) },
	}
}

func itself(obj client.Object) string { return obj.GetName() }

func itsDatabase(obj client.Object) string { return obj.GetLabels()[api.DatabaseLabel] }
