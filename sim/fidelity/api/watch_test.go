package api_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
)

// An event is what is compared of a watch's.
type event struct {
	Type   string
	Object any
}

// watch returns a function that reads the masked events, up to an error or to an object whose name ends in "last".
func (p *player) watch(ctx context.Context, s step) (answer, func() []event) {
	if !strings.Contains(s.path, "?") {
		s.path += "?"
	}
	if !strings.Contains(s.path, "sendInitialEvents") && !strings.Contains(s.path, "resourceVersion") {
		p.play(ctx, step{verb: http.MethodGet, path: s.path})
		s.path += "&resourceVersion=$rv"
	}
	startsWithObjects := strings.Contains(s.path, "sendInitialEvents=true")
	if strings.Contains(s.path, "resourceVersion=0") {
		items, _ := p.play(ctx, step{verb: http.MethodGet, path: s.path}).Body["items"].([]any)
		startsWithObjects = len(items) > 0
	}
	s.path += "&watch=true"
	response := p.send(ctx, s, p.locate(s)) //nolint:bodyclose // when ctx ends
	if response.StatusCode != http.StatusOK {
		return read(response), func() []event { return nil }
	}
	a := answer{Code: response.StatusCode, MediaType: response.Header.Get("Content-Type")}
	body := bufio.NewReader(response.Body)
	if startsWithObjects && p.close == nil {
		// A real server answers before it has read them, and the next write must come after that.
		_, _ = body.Peek(1)
	}
	text := json.NewDecoder(body)
	frames := streaming.NewDecoder(protobuf.LengthDelimitedFramer.NewFrameReader(io.NopCloser(body)),
		protobuf.NewRawSerializer(wireScheme, wireScheme))
	return a, func() (events []event) {
		for {
			var next metav1.WatchEvent
			var err error
			if strings.HasPrefix(a.MediaType, runtime.ContentTypeProtobuf) {
				_, _, err = frames.Decode(nil, &next)
			} else {
				err = text.Decode(&next)
			}
			if err != nil {
				return append(events, event{Type: "the watch ended", Object: err.Error()})
			}
			obj := unstructured.Unstructured{Object: parse(next.Object.Raw)}
			if next.Type == string(watch.Bookmark) {
				if len(obj.GetAnnotations()) == 0 {
					continue // a real server sends these when it likes
				}
				obj.SetResourceVersion("")
			}
			last := strings.HasSuffix(obj.GetName(), "last") || next.Type == string(watch.Error)
			if events = append(events, event{next.Type, p.masks.hide(obj.Object)}); last {
				return events
			}
		}
	}
}
