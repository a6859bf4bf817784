package reference

import (
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// mapper is the stock mapper with a cache. A cache of one namespace asks for the kind's scope at every read,
// and the stock mapper searches all groups each time.
type mapper struct {
	meta.RESTMapper
	known sync.Map
}

func newMapper(config *rest.Config, client *http.Client) (meta.RESTMapper, error) {
	stock, err := apiutil.NewDynamicRESTMapper(config, client)
	return &mapper{RESTMapper: stock}, err
}

func (m *mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if len(versions) != 1 {
		return m.RESTMapper.RESTMapping(kind, versions...)
	}
	key := kind.WithVersion(versions[0])
	known, _ := m.known.Load(key)
	if mapping, ok := known.(*meta.RESTMapping); ok {
		return mapping, nil
	}
	mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
	if err == nil {
		m.known.Store(key, mapping)
	}
	return mapping, err
}
