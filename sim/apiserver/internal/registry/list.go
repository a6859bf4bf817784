package registry

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/store"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Selection holds the options of a list or a watch. The zero value is everything, now.
type Selection struct {
	Labels labels.Selector
	Fields fields.Requirements
	// Version is the resourceVersion as it was sent.
	Version       string
	Match         metav1.ResourceVersionMatch
	Limit         int64
	Continue      string
	InitialEvents *bool
	Bookmarks     bool
}

// List is one page of objects.
type List struct {
	metav1.ListMeta
	Items []*wire.Object
}

// List reads the objects of a namespace, or of all if the request names none.
func (r *Registry) List(req *Request, s Selection) (List, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.list(req, s)
}

func (r *Registry) list(req *Request, s Selection) (List, error) {
	matches, err := req.matcher(s)
	if err != nil {
		return List{}, err
	}
	if s.Continue == "" && req.namesOne(s) {
		s.Limit = 0
	}
	revision, after, err := r.position(s)
	if err != nil {
		return List{}, err
	}
	objects, err := r.store.ListAt(req.Kind.Stored().Resource(), req.Namespace, revision)
	if expired := (*apierrors.StatusError)(nil); errors.As(err, &expired) && after != "" {
		// With this token the client may go on, in the present.
		expired.ErrStatus.Continue = continueToken("0", after)
	}
	if err != nil {
		return List{}, err
	}
	if s.Version == "0" && s.Continue == "" {
		s.Limit = 0 // a real server answers this from its cache, in one piece
	}
	list := List{ListMeta: metav1.ListMeta{ResourceVersion: strconv.FormatUint(revision, 10)}}
	for i, o := range objects {
		if after != "" && store.KeyOf(o.Value) <= after {
			continue
		}
		if s.Limit > 0 && int64(len(list.Items)) == s.Limit {
			list.Continue = continueToken(list.ResourceVersion, store.KeyOf(objects[i-1].Value))
			if (s.Labels == nil || s.Labels.Empty()) && len(s.Fields) == 0 {
				list.RemainingItemCount = ptr.To(int64(len(objects) - i))
			}
			break
		}
		if matches(o) {
			list.Items = append(list.Items, o.As(req.Kind))
		}
	}
	return list, nil
}

func continueToken(version, after string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(version + " " + after))
}

// namesOne reports whether a list can hold only one object, which is then read with no paging.
func (req *Request) namesOne(s Selection) bool {
	return req.Kind.Namespaced == (req.Namespace != "") &&
		slices.ContainsFunc(s.Fields, func(term fields.Requirement) bool {
			return term.Field == "metadata.name" && term.Operator != selection.NotEquals
		})
}

// position returns the revision that a list shows, and the key after which its page starts.
func (r *Registry) position(s Selection) (revision uint64, after string, err error) {
	if s.Continue != "" {
		if s.Version != "" && s.Version != "0" {
			return 0, "", apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
		}
		token, _ := base64.RawURLEncoding.DecodeString(s.Continue)
		version, after, _ := strings.Cut(string(token), " ")
		if revision, err = strconv.ParseUint(version, 10, 64); err != nil || after == "" || revision > r.store.Revision() {
			return 0, "", apierrors.NewBadRequest("invalid continue token")
		}
		return cmp.Or(revision, r.store.Revision()), after, nil
	}
	if revision, err = r.reached(s.Version); err != nil {
		return 0, "", err
	}
	if exact := s.Match == metav1.ResourceVersionMatchExact || s.Match == "" && s.Limit > 0; !exact || revision == 0 {
		revision = r.store.Revision()
	}
	return revision, "", nil
}

// Reached returns an error unless the server is at least as new as a resourceVersion.
func (r *Registry) Reached(version string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, err := r.reached(version)
	return err
}

func (r *Registry) reached(version string) (uint64, error) {
	revision, err := parseVersion(version)
	if err != nil || revision <= r.store.Revision() {
		return revision, err
	}
	tooLarge := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", revision,
		r.store.Revision()), 0)
	tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{
		{Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version"},
	}
	return 0, tooLarge
}

func parseVersion(version string) (uint64, error) {
	if version == "" {
		return 0, nil
	}
	revision, err := strconv.ParseUint(version, 10, 64)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version %q", version))
	}
	return revision, nil
}

// Watch starts a watch, whose objects are in their storage version.
func (r *Registry) Watch(req *Request, s Selection) (*store.Watch, error) {
	matches, err := req.matcher(s)
	if err != nil {
		return nil, err
	}
	after, err := parseVersion(s.Version)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, apierrors.NewServiceUnavailable("the server is shutting down")
	}
	resource := req.Kind.Stored().Resource()
	var first []store.Event
	initial := ptr.Deref(s.InitialEvents, after == 0)
	if initial {
		if _, err := r.reached(s.Version); err != nil {
			return nil, err
		}
		for _, o := range r.store.List(resource, req.Namespace) {
			if matches(o) {
				first = append(first, store.Event{Type: watch.Added, Object: o})
			}
		}
	}
	if initial || after == 0 {
		after = r.store.Revision()
	}
	if initial && s.Bookmarks && s.InitialEvents != nil {
		first = append(first, endOfInitialEvents(req.Kind, after))
	}
	return r.store.Watch(resource, after, matches, first)
}

func endOfInitialEvents(k *kind.Kind, revision uint64) store.Event {
	bookmark := k.Blank()
	bookmark.SetResourceVersion(strconv.FormatUint(revision, 10))
	bookmark.SetAnnotations(overlay(bookmark.GetAnnotations(),
		map[string]string{metav1.InitialEventsAnnotationKey: "true"}))
	return store.Event{Type: watch.Bookmark, Object: &wire.Object{Kind: k, Value: bookmark}}
}

func (req *Request) matcher(s Selection) (func(*wire.Object) bool, error) {
	k, namespace := req.Kind, req.Namespace
	getters := make([]func(kube.Object) string, len(s.Fields))
	for i, term := range s.Fields {
		switch getters[i] = k.Fields[term.Field]; {
		case term.Field == "metadata.name":
			getters[i] = kube.Object.GetName
		case term.Field == "metadata.namespace":
			getters[i] = kube.Object.GetNamespace
		case getters[i] == nil:
			return nil, apierrors.NewBadRequest("field label not supported: " + term.Field)
		}
	}
	byLabel := s.Labels != nil && !s.Labels.Empty()
	return func(o *wire.Object) bool {
		if namespace != "" && o.Value.GetNamespace() != namespace ||
			byLabel && !s.Labels.Matches(labels.Set(o.Value.GetLabels())) {
			return false
		}
		for i, term := range s.Fields {
			if (getters[i](o.As(k).Value) == term.Value) == (term.Operator == selection.NotEquals) {
				return false
			}
		}
		return true
	}, nil
}
