package rest

import (
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/openapi"
)

const openAPIProtobuf = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"

// Documents are the answers that follow from a set of kinds. Each is encoded when it is first asked for.
type Documents struct {
	kinds     *kind.Set
	release   *version.Version
	discovery func() discovery
	openAPI   func() *openapi.Documents
}

// NewDocuments does no work yet.
func NewDocuments(kinds *kind.Set, release *version.Version) *Documents {
	return &Documents{
		kinds: kinds, release: release,
		discovery: sync.OnceValue(func() discovery { return newDiscovery(kinds, release) }),
		openAPI:   sync.OnceValue(func() *openapi.Documents { return openapi.New(kinds, "v"+release.String()) }),
	}
}

// serve reports whether the request was for a document.
func (d *Documents) serve(r *http.Request) (response, bool, error) {
	if r.Method != http.MethodGet {
		return response{}, false, nil
	}
	path, accept := strings.TrimSuffix(r.URL.Path, "/"), r.Header.Get("Accept")
	if name, ok := strings.CutPrefix(path, "/openapi/"); ok {
		answer := response{code: http.StatusOK, contentType: jsonType}
		if name == "v2" && strings.Contains(accept, "protobuf") {
			name, answer.contentType = openapi.V2Protobuf, openAPIProtobuf
		}
		encode := d.openAPI().Find(name)
		if encode == nil {
			return response{}, false, nil
		}
		var err error
		answer.body, err = encode()
		return answer, true, err
	}
	if answer, ok := d.discovery().aggregated[path]; ok && strings.Contains(accept, aggregatedForm) {
		return answer, true, nil
	}
	answer, ok := d.discovery().plain[path]
	return answer, ok, nil
}
