package rest

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

const maxBody = 3 << 20

var (
	errNoRoute = kind.Failure(http.StatusNotFound, metav1.StatusReasonNotFound,
		"the server could not find the requested resource")
	errBadMethod = kind.Failure(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed,
		"the server does not allow this method on the requested resource")

	// unserved starts the paths, other than of resources, that a real server has and this one lacks.
	unserved = []string{"", ".well-known", "debug", "flagz", "healthz", "livez", "logs", "metrics", "openid",
		"readyz", "statusz"}
)

// A call is one request for a resource.
type call struct {
	registry.Request
	registry *registry.Registry
	noOps    *lru.Cache
	http     *http.Request
	query    url.Values
	body     []byte
	format   wire.Format
	// warn says that the client wants to hear of unknown fields.
	warn bool
}

func (c *call) serve(kinds *kind.Set) (response, error) {
	if err := c.route(kinds); err != nil {
		return response{}, err
	}
	if err := c.Refused(c.http.Method != http.MethodGet); err != nil {
		return response{}, err
	}
	verb, err := c.verb()
	if err != nil {
		return response{}, err
	}
	if c.format, err = wire.Negotiate(c.http.Header.Get("Accept"), c.Kind.Type != nil); err != nil {
		return response{}, err
	}
	c.query = c.http.URL.Query()
	if include := metav1.IncludeObjectPolicy(c.query.Get("includeObject")); c.format.Table != "" && include != "" {
		if include != metav1.IncludeNone && include != metav1.IncludeMetadata && include != metav1.IncludeObject {
			return response{}, apierrors.NewBadRequest(fmt.Sprintf("includeObject must be None, Metadata or Object, not %q",
				include))
		}
		c.format.Table = include
	}
	if c.http.Body != nil {
		if c.body, err = io.ReadAll(io.LimitReader(c.http.Body, maxBody+1)); err != nil {
			return response{}, apierrors.NewBadRequest("reading the body: " + err.Error())
		}
		if len(c.body) > maxBody {
			return response{}, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", maxBody))
		}
	}
	return verb()
}

// route fills in the kind and the names from the path.
func (c *call) route(kinds *kind.Set) error {
	parts := strings.Split(strings.Trim(c.http.URL.Path, "/"), "/")
	var version schema.GroupVersion
	switch {
	case parts[0] == "api" && len(parts) > 2:
		version, parts = schema.GroupVersion{Version: parts[1]}, parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		version, parts = schema.GroupVersion{Group: parts[1], Version: parts[2]}, parts[3:]
	case slices.Contains(unserved, parts[0]):
		return kind.Unsupported("the path %s", c.http.URL.Path)
	default:
		return errNoRoute
	}
	if parts[0] == "watch" {
		return kind.Unsupported("the deprecated /watch/ paths")
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		c.Namespace, parts = parts[1], parts[2:]
	}
	c.Kind = kinds.ByResource(version.WithResource(parts[0]))
	if len(parts) > 1 {
		c.Name = parts[1]
	}
	if len(parts) > 2 {
		c.Subresource = parts[2]
	}
	switch k := c.Kind; {
	case k == nil, !k.Namespaced && c.Namespace != "", k.Namespaced && c.Namespace == "" && c.Name != "", len(parts) > 3 &&
		c.Subresource != "proxy":
		return errNoRoute
	case k.Refusal == "" && !k.Has(c.Subresource):
		if k.Type == nil {
			return apierrors.NewNotFound(k.Resource(), c.Name)
		}
		return errNoRoute
	}
	return nil
}

func (c *call) verb() (func() (response, error), error) {
	method := c.http.Method
	switch c.Subresource {
	case "", "status", "scale":
	case "finalize":
		if method != http.MethodPut {
			return nil, errBadMethod
		}
	case "binding", "eviction":
		if method != http.MethodPost {
			return nil, errBadMethod
		}
		return c.actOnPod, nil
	default:
		return nil, kind.Unsupported("the subresource %s/%s", c.Kind.Plural, c.Subresource)
	}
	one, inScope := c.Name != "", c.Kind.Namespaced == (c.Namespace != "")
	switch {
	case method == http.MethodGet && one:
		return c.get, nil
	case method == http.MethodGet:
		return c.list, nil
	case method == http.MethodPost && !one && inScope:
		return c.create, nil
	case method == http.MethodPut && one:
		return func() (response, error) { return c.unlessRepeated(c.update) }, nil
	case method == http.MethodPatch && one:
		return func() (response, error) { return c.unlessRepeated(c.patch) }, nil
	case method == http.MethodDelete && one && c.Subresource == "":
		return c.delete, nil
	case method == http.MethodDelete && !one && inScope &&
		(c.Kind.Verbs == nil || slices.Contains(c.Kind.Verbs, "deletecollection")):
		return c.deleteCollection, nil
	}
	return nil, errBadMethod
}
