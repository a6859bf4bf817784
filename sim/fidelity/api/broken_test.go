package api_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// tampered returns models whose requests, and the bodies of whose watches, are changed on the way.
func tampered(change func(*http.Request), body func(io.ReadCloser) io.ReadCloser) func() server {
	return func() server {
		model := newModel(kinds)
		inner := model.client.Transport
		model.client.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
			change(r)
			response, err := inner.RoundTrip(r)
			if err == nil && r.URL.Query().Has("watch") {
				response.Body = body(response.Body)
			}
			return response, err
		})
		return model
	}
}

// noDeletions gives the deletions in a watch another type.
type noDeletions struct{ io.ReadCloser }

func (b noDeletions) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("DELETED"), []byte("IGNORED")))
	return n, err
}

var _ = DescribeTable("A model that is wrong is caught, and the difference shrinks", Label("broken"),
	func(ctx context.Context, resource string, wrong func() server) {
		for index := range uint64(20) {
			q := generate(ctx, 1, index, resource)
			if d := compare(ctx, q, wrong(), newTally()); d != nil {
				short, _ := shrink(ctx, q, d, wrong)
				Expect(len(short.steps)).To(BeNumerically("<=", 5), "%s", short)
				replayed := sequence{parseScript(short.String()), short.protobuf}
				Expect(compare(ctx, replayed, wrong(), newTally())).NotTo(BeNil(), "the script must show it again:\n%s", short)
				Expect(compare(ctx, replayed, newModel(kinds), newTally())).To(BeNil(), "the right model must pass:\n%s", short)
				return
			}
		}
		Fail("no sequence showed a difference")
	},
	Entry("with another release's defaults", "statefulsets", func() server {
		if strings.HasPrefix(kinds.Version(), "1.37") {
			return newModel(compile("1.34", widgetsYAML))
		}
		return newModel(compile("1.37", widgetsYAML))
	}),
	Entry("with a CEL rule missing", "v1/widgets", func() server {
		return newModel(compile(kinds.Version(), strings.Replace(widgetsYAML, "self == oldSelf", `"true"`, 1)))
	}),
	Entry("that stores dry runs", "configmaps", tampered(
		func(r *http.Request) { r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, "dryRun=All", "") },
		func(body io.ReadCloser) io.ReadCloser { return body })),
	Entry("whose watches show no deletions", "configmaps", tampered(
		func(*http.Request) {},
		func(body io.ReadCloser) io.ReadCloser { return noDeletions{body} })),
)
