package api_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// fullRun is the number of requests from which every kind must be met.
const fullRun = 5000

var _ = Describe("The model", func() {
	scripts, _ := filepath.Glob(*script)
	It("has scripts", func() { Expect(scripts).NotTo(BeEmpty()) })
	for _, file := range scripts {
		for _, format := range []string{"JSON", "protobuf"} {
			It(fmt.Sprintf("answers the script %s alike in %s", filepath.Base(file), format), Label("scripts"),
				func(ctx context.Context) {
					if d := compare(ctx, sequence{readScript(file), format == "protobuf"}, newModel(kinds), newTally()); d != nil {
						Fail(fmt.Sprintf("%s, request %d: %s", file, d.at+1, d.text))
					}
				})
		}
	}

	for seed := range strings.SplitSeq(*seeds, ",") {
		It("answers generated requests alike, with seed "+seed, Label("generated"), func(ctx context.Context) {
			seed, err := strconv.ParseUint(seed, 10, 64)
			Expect(err).NotTo(HaveOccurred(), "-seeds")
			count, model := newTally(), func() server { return newModel(kinds) }
			var differences []string
			for index := uint64(0); count.requests < *requests; index++ {
				q := generate(ctx, seed, index, *only)
				d := compare(ctx, q, model(), count)
				switch {
				case d == nil:
				case len(differences) < *shrinks:
					q, d = shrink(ctx, q, d, model)
					differences = append(differences,
						fmt.Sprintf("=== sequence %d, as a script for -script:\n%s--- differs at\n%s", index, q, d.text))
				default:
					differences = append(differences,
						fmt.Sprintf("=== sequence %d, request %d, not shrunk:\n%s", index, d.at+1, d.text))
				}
			}
			AddReportEntry(fmt.Sprintf("Kubernetes %s, seed %d: %d sequences differ", kinds.Version(), seed, len(differences)),
				"\n"+count.String())
			if len(differences) > 0 {
				Fail(strings.Join(differences, "\n"))
			}
			if *only == "" {
				expectBreadth(count)
			}
		})
	}

	DescribeTable("lists each resource of the real server in discovery", func(legacy bool) {
		list := func(config *rest.Config) map[string]string {
			client := discovery.NewDiscoveryClientForConfigOrDie(config)
			client.UseLegacyDiscovery = legacy
			_, lists, err := client.ServerGroupsAndResources()
			Expect(err).NotTo(HaveOccurred())
			return describeResources(lists)
		}
		model := newModel(kinds)
		want, got := list(config), list(&rest.Config{Host: model.host, Transport: model.client.Transport})
		Expect(len(want)).To(BeNumerically(">", 50))
		for name := range got {
			if want[name] == "" {
				delete(got, name) // a newer release has it
			}
		}
		Expect(cmp.Diff(want, got)).To(BeEmpty())
	}, Entry("aggregated", false), Entry("legacy", true))
})

func describeResources(lists []*metav1.APIResourceList) map[string]string {
	described := map[string]string{}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				described[list.GroupVersion+" "+r.Name] = fmt.Sprint(r.Kind, " ", r.SingularName, " ", r.Namespaced)
			}
		}
	}
	return described
}

// expectBreadth fails a generator that agrees by asking too little.
func expectBreadth(count *tally) {
	GinkgoHelper()
	succeeded := 0
	for _, verb := range []string{
		http.MethodGet, "GET collection", http.MethodPost, http.MethodPut, http.MethodDelete, "DELETE collection",
		verbEdit, verbMerge, verbStrategic, verbJSONPatch, verbApply, verbMetadata, verbWatch,
	} {
		Expect(count.byVerb.succeeded(verb)).To(BeNumerically(">", 0), verb)
		succeeded += count.byVerb.succeeded(verb)
	}
	Expect(succeeded).To(BeNumerically(">", count.requests/2), "most requests must succeed")
	for _, event := range []string{"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"} {
		Expect(count.byEvent[event]).To(BeNumerically(">", 0), event)
	}
	if count.requests < fullRun {
		return
	}
	Expect(count.byKind).To(HaveLen(len(families())+1), "every family, and namespaces")
	for _, feature := range append([]string{"protobuf", "no-op update"}, features...) {
		Expect(count.byFeature.succeeded(feature)).To(BeNumerically(">", 0), feature)
	}
	for feature, code := range map[string]int{
		"immutable field": http.StatusUnprocessableEntity, "CEL rule": http.StatusUnprocessableEntity,
		"preconditions": http.StatusConflict, "continue=": http.StatusGone, "resourceVersionMatch=Exact": http.StatusGone,
	} {
		Expect(count.byFeature[feature][code]).To(BeNumerically(">", 0), "%s with status %d", feature, code)
	}
}
