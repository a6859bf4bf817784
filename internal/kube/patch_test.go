package kube_test

import (
	"context"
	"slices"
	"strconv"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
)

func widget(t *testing.T) kube.Object {
	t.Helper()
	obj, err := kube.Decode([]byte(`{"apiVersion":"x/v1","kind":"Widget","metadata":{"name":"w","resourceVersion":"7"},
		"spec":{"size":3,"tags":["a","b"],"deep":{"on":true}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return obj
}

type patcher struct {
	object    kube.Object
	statusErr error
	sent      []string
}

func (p *patcher) Patch(_ context.Context, _ kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	p.sent = append(p.sent, subresource+string(patch))
	if subresource == "status" && p.statusErr != nil {
		return nil, p.statusErr
	}
	p.object = kube.Copy(p.object)
	p.object.SetResourceVersion(strconv.FormatUint(kube.Revision(p.object)+1, 10))
	return p.object, nil
}

func TestPatchVersion(t *testing.T) {
	const status = `{"metadata":{"resourceVersion":"7"},"status":{"a":1}}`
	for _, c := range []struct {
		name, patch string
		statusErr   error
		sent        []string
		version     string // empty for an error
	}{
		{
			"metadata is kept", `{"metadata":{"labels":null}}`, nil,
			[]string{`{"metadata":{"labels":null,"resourceVersion":"7"}}`}, "8",
		},
		{"status alone", `{"status":{"a":1}}`, nil, []string{"status" + status}, "8"},
		{
			"both", `{"spec":1,"status":{"a":1}}`, nil,
			[]string{"status" + status, `{"metadata":{"resourceVersion":"8"},"spec":1,"status":{"a":1}}`}, "9",
		},
		{"no subresource", `{"status":{"a":1}}`, apierrors.NewNotFound(schema.GroupResource{}, "w"),
			[]string{"status" + status, status}, "8"},
		{"a conflict stops it", `{"spec":1,"status":{"a":1}}`, apierrors.NewConflict(schema.GroupResource{}, "w", nil),
			[]string{"status" + status}, ""},
		{"null", `null`, nil, nil, ""},
		{"a list", `[]`, nil, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			api := &patcher{object: widget(t), statusErr: c.statusErr}
			patched, err := kube.PatchVersion(t.Context(), api, api.object, []byte(c.patch))
			if !slices.Equal(api.sent, c.sent) || show(patched) != c.version || (err != nil) != (c.version == "") {
				t.Errorf("sent %s, and got version %q and %v", api.sent, show(patched), err)
			}
		})
	}
}

func TestIsPatched(t *testing.T) {
	for patch, want := range map[string]bool{
		`{}`:                                     true,
		`{"spec":{"size":3,"deep":{"on":true}}}`: true,
		`{"spec":{"tags":["a","b"]}}`:            true,
		`{"spec":{"absent":null}}`:               true,
		`{"spec":{"size":4}}`:                    false,
		`{"spec":{"size":"3"}}`:                  false,
		`{"spec":{"size":null}}`:                 false,
		`{"spec":{"tags":["a"]}}`:                false,
		`{"status":{"phase":"Joined"}}`:          false,
	} {
		if got, err := kube.IsPatched(widget(t), []byte(patch)); got != want || err != nil {
			t.Errorf("%s: got %v, %v", patch, got, err)
		}
	}
	if _, err := kube.IsPatched(widget(t), []byte(`{`)); err == nil {
		t.Error("half a patch gave no error")
	}
}
