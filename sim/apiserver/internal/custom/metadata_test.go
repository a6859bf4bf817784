package custom

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestPlainMetadataSurvivesTheRoundTrip(t *testing.T) {
	type fields = map[string]any
	names := []string{"name", "uid", "generation", "creationTimestamp", "deletionTimestamp", "labels", "finalizers", "ownerReferences", "unknown"}
	values := []any{
		nil, "", "a", int64(0), int64(2), 2.5, true, "2020-01-01T00:00:00Z", "2020-01-01T00:00:00.5Z", "2020-01-01T01:00:00+01:00", "0001-01-01T00:00:00Z",
		fields{}, fields{"a": ""}, fields{"a": nil}, []any{}, []any{"a"}, []any{nil}, []any{fields{"name": "a"}},
		[]any{fields{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "", "controller": false}},
		[]any{fields{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a", "unknown": true}},
	}
	random, plain := rand.New(rand.NewPCG(1, 0)), map[string]bool{}
	for range 5000 {
		metadata := fields{}
		for range 1 + random.IntN(2) {
			metadata[names[random.IntN(len(names))]] = values[random.IntN(len(values))]
		}
		if !plainMetadata(metadata) {
			continue
		}
		for name := range metadata {
			plain[name] = true
		}
		content := runtime.DeepCopyJSON(fields{"metadata": metadata})
		typed, _, err := objectmeta.GetObjectMeta(content, false)
		if err == nil {
			err = objectmeta.SetObjectMeta(content, typed)
		}
		if err != nil || !reflect.DeepEqual(content["metadata"], metadata) {
			t.Fatalf("%v is called plain, but became %v (%v)", metadata, content["metadata"], err)
		}
	}
	if len(plain) != len(names)-1 {
		t.Errorf("only %v were ever plain", plain)
	}
}
