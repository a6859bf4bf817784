package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// readBody takes the whole body, so that a request no longer depends on its sender staying alive.
func readBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	return io.ReadAll(request.Body)
}

func setBody(request *http.Request, body []byte) {
	if request.Body == nil {
		return
	}
	request.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	request.Body, _ = request.GetBody() // it has no error
	request.ContentLength, request.TransferEncoding = int64(len(body)), nil
}

// rank tells apart requests with the same verb and path.
func (x *exchange) rank() string {
	query := x.request.URL.Query()
	// client-go draws these at random.
	query.Del("timeout")
	query.Del("timeoutSeconds")
	return query.Encode() + " " + x.request.Header.Get("Accept") + " " + string(x.body)
}

// isDryRun looks in the body too, which is where a delete has its options.
func isDryRun(request *http.Request, body []byte) bool {
	var options metav1.DeleteOptions
	// Options that cannot be read are for the server to refuse.
	if request.Method == http.MethodDelete {
		if envelope, ok := unwrapProtobuf(body); ok {
			_ = options.Unmarshal(envelope.Raw)
		} else {
			_ = json.Unmarshal(body, &options)
		}
	}
	return len(options.DryRun) > 0 || request.URL.Query().Has("dryRun")
}

// unwrapProtobuf reports false for a body in any other encoding.
func unwrapProtobuf(body []byte) (envelope runtime.Unknown, ok bool) {
	message, ok := bytes.CutPrefix(body, []byte("k8s\x00"))
	ok = ok && envelope.Unmarshal(message) == nil
	return envelope, ok
}
