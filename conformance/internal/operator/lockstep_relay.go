package operator

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"strconv"
)

// relay serves a transport. The bytes that it sends depend on the answer alone. That is not so
// for httputil.ReverseProxy, whose timer for flushing races with the body.
type relay struct {
	transport http.RoundTripper
	log       *log.Logger
}

func (r relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := *request.URL
	address.Scheme, address.Host = "http", request.Host
	request = request.WithContext(request.Context())
	request.URL, request.RequestURI = &address, ""
	if request.Header.Get("Upgrade") != "" {
		// An upgraded connection is copied as it is, with no timer.
		unchanged := func(*httputil.ProxyRequest) {}
		upgrader := httputil.ReverseProxy{Transport: r.transport, Rewrite: unchanged, ErrorLog: r.log}
		upgrader.ServeHTTP(w, request)
		return
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	body := io.Writer(w)
	if response.ContentLength > 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
		w.WriteHeader(response.StatusCode)
	} else {
		w.WriteHeader(response.StatusCode)
		body = flushing{w}
		_, _ = body.Write(nil) // a watch begins with its header, and the copy reports a broken connection
	}
	if _, err := io.Copy(body, response.Body); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// flushing sends each write at once.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
