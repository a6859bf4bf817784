package rest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"runtime"
	"slices"
	"strconv"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

const (
	aggregatedForm = "g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
	jsonType       = "application/json"
)

var allVerbs = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}

// discovery is the answers about a set of kinds, by path, with the version and health.
type discovery struct {
	plain, aggregated map[string]response
}

func newDiscovery(kinds *kind.Set, release *utilversion.Version) discovery {
	d := discovery{plain: map[string]response{}, aggregated: map[string]response{}}
	for _, path := range []string{"/healthz", "/livez", "/readyz"} {
		d.plain[path] = response{code: http.StatusOK, contentType: "text/plain; charset=utf-8", body: []byte("ok")}
	}
	d.plain["/version"] = document(jsonType, version.Info{
		Major: "1", Minor: strconv.Itoa(int(release.Minor())), GitVersion: "v" + release.String(),
		GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH,
	})
	d.plain["/api"] = document(jsonType, metav1.APIVersions{
		TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"},
		ServerAddressByClientCIDRs: []metav1.ServerAddressByClientCIDR{},
	})
	groups := metav1.APIGroupList{TypeMeta: legacyKind("APIGroupList")}
	byRoot := map[string][]discoveryv2.APIGroupDiscovery{}
	for _, group := range discover(kinds) {
		root := "/apis"
		if group.Name == "" {
			root = "/api"
		}
		byRoot[root] = append(byRoot[root], group)
		legacy := metav1.APIGroup{Name: group.Name}
		for _, v := range group.Versions {
			name := schema.GroupVersion{Group: group.Name, Version: v.Version}.String()
			legacy.Versions = append(legacy.Versions, metav1.GroupVersionForDiscovery{GroupVersion: name, Version: v.Version})
			d.plain[root+"/"+name] = document(jsonType, metav1.APIResourceList{
				TypeMeta: legacyKind("APIResourceList"), GroupVersion: name, APIResources: legacyResources(v.Resources),
			})
		}
		if group.Name != "" {
			legacy.PreferredVersion = legacy.Versions[0]
			groups.Groups = append(groups.Groups, legacy)
			legacy.TypeMeta = legacyKind("APIGroup")
			d.plain["/apis/"+group.Name] = document(jsonType, legacy)
		}
	}
	d.plain["/apis"] = document(jsonType, groups)
	for root, items := range byRoot {
		d.aggregated[root] = document(jsonType+";"+aggregatedForm, discoveryv2.APIGroupDiscoveryList{
			TypeMeta: metav1.TypeMeta{Kind: "APIGroupDiscoveryList", APIVersion: discoveryv2.SchemeGroupVersion.String()},
			Items:    items,
		})
	}
	return d
}

func document(contentType string, value any) response {
	body, _ := json.Marshal(value) // these types always encode
	return response{code: http.StatusOK, contentType: contentType, body: body}
}

func legacyKind(name string) metav1.TypeMeta { return metav1.TypeMeta{Kind: name, APIVersion: "v1"} }

// discover sorts kinds into groups and versions, the preferred version first.
func discover(kinds *kind.Set) (groups []discoveryv2.APIGroupDiscovery) {
	sorted := slices.SortedFunc(slices.Values(kinds.All()), func(a, b *kind.Kind) int {
		return cmp.Or(cmp.Compare(a.GVK.Group, b.GVK.Group),
			version.CompareKubeAwareVersionStrings(b.GVK.Version, a.GVK.Version), cmp.Compare(a.Plural, b.Plural))
	})
	for _, k := range sorted {
		if len(groups) == 0 || groups[len(groups)-1].Name != k.GVK.Group {
			groups = append(groups, discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: k.GVK.Group}})
		}
		group := &groups[len(groups)-1]
		if len(group.Versions) == 0 || group.Versions[len(group.Versions)-1].Version != k.GVK.Version {
			group.Versions = append(group.Versions,
				discoveryv2.APIVersionDiscovery{Version: k.GVK.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent})
		}
		v := &group.Versions[len(group.Versions)-1]
		v.Resources = append(v.Resources, resourceOf(k))
	}
	// A client that meets one name in two groups prefers the earlier, which must be the built-in one.
	position := func(g discoveryv2.APIGroupDiscovery) int {
		return slices.IndexFunc(kinds.All(), func(k *kind.Kind) bool { return k.GVK.Group == g.Name })
	}
	slices.SortFunc(groups, func(a, b discoveryv2.APIGroupDiscovery) int { return position(a) - position(b) })
	return groups
}

func resourceOf(k *kind.Kind) discoveryv2.APIResourceDiscovery {
	own := metav1.GroupVersionKind(k.GVK)
	resource := discoveryv2.APIResourceDiscovery{
		Resource: k.Plural, SingularResource: k.Singular, ResponseKind: &own, Scope: discoveryv2.ScopeCluster,
		Verbs: k.Verbs, ShortNames: k.ShortNames, Categories: k.Categories,
	}
	if k.Verbs == nil {
		resource.Verbs = allVerbs
	}
	if k.Namespaced {
		resource.Scope = discoveryv2.ScopeNamespace
	}
	for _, name := range slices.Sorted(slices.Values(append([]string{"scale", "status"}, k.Subresources...))) {
		if !k.Has(name) {
			continue
		}
		gvk, verbs := own, []string{"get", "patch", "update"}
		switch name {
		case "scale":
			gvk = metav1.GroupVersionKind{Group: "autoscaling", Version: "v1", Kind: "Scale"}
		case "eviction":
			gvk, verbs = metav1.GroupVersionKind{Group: "policy", Version: "v1", Kind: "Eviction"}, []string{"create"}
		case "binding":
			gvk.Kind, verbs = "Binding", []string{"create"}
		case "finalize":
			verbs = []string{"update"}
		}
		resource.Subresources = append(resource.Subresources,
			discoveryv2.APISubresourceDiscovery{Subresource: name, ResponseKind: &gvk, Verbs: verbs})
	}
	return resource
}

func legacyResources(resources []discoveryv2.APIResourceDiscovery) (legacy []metav1.APIResource) {
	for _, r := range resources {
		namespaced := r.Scope == discoveryv2.ScopeNamespace
		legacy = append(legacy, metav1.APIResource{
			Name: r.Resource, SingularName: r.SingularResource, Namespaced: namespaced, Kind: r.ResponseKind.Kind,
			Verbs: r.Verbs, ShortNames: r.ShortNames, Categories: r.Categories,
		})
		for _, sub := range r.Subresources {
			entry := metav1.APIResource{Name: r.Resource + "/" + sub.Subresource, Namespaced: namespaced,
				Kind: sub.ResponseKind.Kind, Verbs: sub.Verbs}
			if sub.ResponseKind.Group != r.ResponseKind.Group {
				entry.Group, entry.Version = sub.ResponseKind.Group, sub.ResponseKind.Version
			}
			legacy = append(legacy, entry)
		}
	}
	return legacy
}
