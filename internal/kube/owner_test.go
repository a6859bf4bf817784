package kube_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

func TestTopOwner(t *testing.T) {
	objects := map[types.UID]kube.Object{"top": &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "top"}}}
	for uid, owner := range map[types.UID]types.UID{"low": "mid", "mid": "top", "child": "stray",
		"stray": "unknown", "loop": "loop"} {
		objects[uid] = &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				UID: uid, OwnerReferences: []metav1.OwnerReference{{UID: owner, Controller: new(true)}},
			},
		}
	}
	for _, test := range []struct {
		from, want types.UID
		complete   bool
	}{{"top", "top", true}, {"low", "top", true}, {"child", "stray", false}, {"loop", "loop", true}} {
		top, complete := kube.TopOwner(objects[test.from], func(uid types.UID) kube.Object { return objects[uid] })
		if top.GetUID() != test.want || complete != test.complete {
			t.Errorf("from %s: got %s, %t; want %s, %t", test.from, top.GetUID(), complete, test.want, test.complete)
		}
	}
}
