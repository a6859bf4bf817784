package proxy_test

import (
	"net/http"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
)

func TestClusterWideReadsShowOneRun(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		core := r.client.CoreV1()
		r.put(theirs, "theirs")
		r.put(mine, "mine")
		must(r.server.API().Create(r.ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}}))
		list := must(core.ConfigMaps("").List(r.ctx, metav1.ListOptions{}))
		r.equal("list", names(list), "mine")
		next := r.watch("", list.ResourceVersion)
		r.put(theirs, "theirs-too")
		r.put(mine, "mine-too")
		r.equal("watch", next(), "mine-too 0s")
		r.equal("nodes", len(must(core.Nodes().List(r.ctx, metav1.ListOptions{})).Items), 1)

		namespaces := must(core.Namespaces().List(r.ctx, metav1.ListOptions{})).Items
		r.equal("only its namespace", len(namespaces) == 1 && namespaces[0].Name == mine, true)
		r.equal("with a selector",
			len(must(core.Namespaces().List(r.ctx, metav1.ListOptions{FieldSelector: "metadata.name!=" + mine})).Items), 0)
	})
}

func TestAnotherRunIsForbidden(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		core := r.client.CoreV1()
		object := r.put(theirs, "a")
		_, listErr := core.ConfigMaps(theirs).List(r.ctx, metav1.ListOptions{})
		r.equal("list", apierrors.IsForbidden(listErr), true)
		r.equal("delete", apierrors.IsForbidden(core.ConfigMaps(theirs).Delete(r.ctx, "a", metav1.DeleteOptions{})), true)
		r.equal("namespace", apierrors.IsForbidden(core.Namespaces().Delete(r.ctx, theirs, metav1.DeleteOptions{})), true)
		must(r.server.API().Get(r.ctx, kube.RefOf(object)))
		must(core.ConfigMaps(metav1.NamespaceSystem).List(r.ctx, metav1.ListOptions{}))
		r.equal("requests", r.recorded(), "list 403, delete 403, delete 403, list 200")
	})
}

func TestALeaseElsewhereIsTheRunsOwn(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "leader"}}
		must(r.server.API().Create(r.ctx, lease))
		leases := r.client.CoordinationV1().Leases(metav1.NamespaceSystem)
		held := must(leases.Create(r.ctx, lease, metav1.CreateOptions{}))
		held.Namespace, held.Spec.HolderIdentity = metav1.NamespaceSystem, new("me")
		must(leases.Update(r.ctx, held, metav1.UpdateOptions{}))
		read := must(leases.Get(r.ctx, "leader", metav1.GetOptions{}))
		r.equal("lease", read.Namespace+" "+*read.Spec.HolderIdentity, mine+" me")
		shared := must(r.server.API().Get(r.ctx, kube.RefOf(lease))).(*coordinationv1.Lease)
		r.equal("the shared one is untouched", shared.Spec.HolderIdentity == nil, true)
	})
}

func TestWhereARequestGoes(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		must(r.client.CoreV1().Pods("").List(r.ctx, metav1.ListOptions{}))
		for _, c := range []struct{ method, path, want string }{
			{http.MethodGet, "/api/v1/watch/pods", "/api/v1/watch/namespaces/" + mine + "/pods"},
			{http.MethodDelete, "/api/v1/pods", "/api/v1/pods"},
			{
				http.MethodGet, "/apis/example.com/v1/namespaces/default/leases/a",
				"/apis/example.com/v1/namespaces/default/leases/a",
			},
		} {
			// An upgraded connection can be written to only through the server's own body.
			r.instead = roundTripper(func(request *http.Request) (*http.Response, error) {
				r.equal(c.method, request.URL.Path, c.want)
				r.equal("credential", request.Header.Get("Authorization"), "")
				upgraded := proxy.Respond(request, http.StatusSwitchingProtocols, nil)
				upgraded.Body = http.NoBody
				return upgraded, nil
			})
			request := must(http.NewRequestWithContext(r.ctx, c.method, "http://proxy.invalid"+c.path, nil))
			request.Header = http.Header{"Authorization": {"Bearer mine"}, "Upgrade": {"websocket"}}
			response, err := r.connection.RoundTrip(request)
			if err != nil {
				r.Fatal(err)
			}
			r.equal("its own body", response.Body == http.NoBody, true)
			response.Body.Close()
		}
	})
}
