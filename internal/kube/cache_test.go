package kube_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/kube"
)

// change reads "a3" as version 3 of the pod with UID a, and "-a3" as its deletion. All have one name.
func change(text string) kube.Change {
	text, deleted := strings.CutPrefix(text, "-")
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db-0", UID: types.UID(text[:1]), ResourceVersion: text[1:]}}
	if deleted {
		return kube.Change{Type: watch.Deleted, Object: pod}
	}
	return kube.Change{Type: watch.Modified, Object: pod}
}

func show(obj kube.Object) string {
	if obj == nil {
		return ""
	}
	return string(obj.GetUID()) + obj.GetResourceVersion()
}

var db0 = kube.Ref{Kind: kube.PodKind, Name: "db-0"}

func TestCache(t *testing.T) {
	for _, c := range []struct {
		name, changes, told, holds string
		aGone                      bool
	}{
		{"in order", "a1 a2", ">a1 a1>a2", "a2", false},
		{"repeated", "a1 a1", ">a1", "a1", false},
		{"late, by number and not by text", "a10 a9", ">a10", "a10", false},
		{"late after the deletion", "a1 -a3 a2 -a3", ">a1 a3>", "", true},
		{"a name reused before the deletion is known", "a1 b3 -a2", ">a1 a1> >b3", "b3", true},
		{"the earlier holder of a name", "b3 a1 -a2", ">b3", "b3", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var cache kube.Cache
			var told []string
			cache.OnChange(func(before, after kube.Object) { told = append(told, show(before)+">"+show(after)) })
			for text := range strings.FieldsSeq(c.changes) {
				cache.Apply(change(text))
			}
			if got := strings.Join(told, " "); got != c.told || show(cache.Get(db0)) != c.holds {
				t.Errorf("told %q and holds %q, want %q and %q", got, show(cache.Get(db0)), c.told, c.holds)
			}
			if cache.Gone("a") != c.aGone || (cache.ByUID("a") == nil) != c.aGone {
				t.Errorf("Gone is %v and ByUID %q", cache.Gone("a"), show(cache.ByUID("a")))
			}
		})
	}
}

func TestCacheEndsTheSameInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var history []string
		uid, want := 'a', ""
		for i, deletes := range rapid.SliceOfN(rapid.Bool(), 1, 12).Draw(t, "deletes") {
			text := string(uid) + strconv.Itoa(i+1)
			if deletes && want != "" {
				history, want, uid = append(history, "-"+text), "", uid+1
			} else {
				history, want = append(history, text), text
			}
		}
		var cache kube.Cache
		for _, text := range rapid.Permutation(slices.Concat(history, history)).Draw(t, "arrivals") {
			cache.Apply(change(text))
		}
		if got := show(cache.Get(db0)); got != want {
			t.Fatalf("holds %q, want %q", got, want)
		}
	})
}

func TestCacheListsAreSorted(t *testing.T) {
	var cache kube.Cache
	for _, text := range []string{"Secret b x", "Pod b x", "Pod a z", "Pod a y"} {
		parts := strings.Fields(text)
		obj := kube.New(corev1.SchemeGroupVersion.WithKind(parts[0]))
		obj.SetNamespace(parts[1])
		obj.SetName(parts[2])
		obj.SetUID(types.UID(text))
		cache.Apply(kube.Change{Type: watch.Added, Object: obj})
	}
	var got []string
	for _, obj := range cache.All() {
		got = append(got, show(obj))
	}
	if !slices.Equal(got, []string{"Pod a y", "Pod a z", "Pod b x", "Secret b x"}) ||
		len(kube.List[*corev1.Pod](&cache, kube.PodKind)) != 3 {
		t.Errorf("got %q", got)
	}
}
