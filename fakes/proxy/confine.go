package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// confine rewrites or refuses a request, so that the operator sees nothing of other runs.
func (x *exchange) confine() (*http.Response, error) {
	o, info := x.proxy.options, x.info
	collection := info.Verb == "list" || info.Verb == "watch"
	switch {
	case o.Others == "" || info.Namespace == o.Namespace:
	case strings.HasPrefix(info.Namespace, o.Others):
		return x.refusal(http.StatusForbidden, "that namespace belongs to another run"), nil
	case info.Resource == "namespaces" && collection:
		query := x.request.URL.Query()
		query.Set("fieldSelector", strings.TrimPrefix(query.Get("fieldSelector")+",metadata.name="+o.Namespace, ","))
		x.request.URL.RawQuery = query.Encode()
	case info.Resource == "leases" && info.APIGroup == coordinationv1.GroupName && info.Namespace != "":
		// Each run's operator must win its own election, wherever it holds it.
		x.request.URL.Path = strings.Replace(x.request.URL.Path, "/namespaces/"+info.Namespace+"/",
			"/namespaces/"+o.Namespace+"/", 1)
		return nil, x.moveLease()
	case info.Namespace == "" && collection:
		root := path.Join("/", info.APIPrefix, info.APIGroup, info.APIVersion)
		namespaced, err := x.proxy.scopes.isNamespaced(x, root, info.Resource)
		if namespaced {
			// What lies between is the "watch" of the older form of path.
			between := strings.TrimSuffix(strings.TrimPrefix(path.Clean(info.Path), root), info.Resource)
			x.request.URL.Path = path.Join(root, between, "namespaces", o.Namespace, info.Resource)
		}
		return nil, err
	}
	return nil, nil
}

func (x *exchange) moveLease() error {
	if x.info.Verb != "create" && x.info.Verb != "update" {
		return nil
	}
	var lease coordinationv1.Lease
	// A body that is no lease goes on as it is, for the server to refuse.
	if runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), x.body, &lease) != nil {
		return nil
	}
	lease.Namespace = x.proxy.options.Namespace
	body, err := json.Marshal(lease)
	x.request.Header.Set("Content-Type", runtime.ContentTypeJSON)
	setBody(x.request, body)
	return err
}

// scopes remembers which resources are namespaced.
type scopes struct{ known sync.Map }

func (s *scopes) isNamespaced(x *exchange, root, resource string) (bool, error) {
	if namespaced, ok := s.known.Load(root + "/" + resource); ok {
		return namespaced == true, nil
	}
	var list metav1.APIResourceList
	if code, err := x.discover(root, &list); err != nil && code != http.StatusNotFound {
		return false, err
	}
	for _, r := range list.APIResources {
		s.known.Store(root+"/"+r.Name, r.Namespaced)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool {
		return r.Name == resource && r.Namespaced
	}), nil
}

// discover reads a discovery document of the API server, and also returns the status code.
func (x *exchange) discover(path string, into any) (int, error) {
	o := x.proxy.options
	request, err := http.NewRequestWithContext(x.caller, http.MethodGet, o.Upstream.JoinPath(path).String(), nil)
	if err != nil {
		return 0, err
	}
	response, err := o.Transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(into) != nil {
		err = fmt.Errorf("discovery of %s failed: %s", path, response.Status)
	}
	return response.StatusCode, err
}
