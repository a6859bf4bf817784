package conformance_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
)

// habits is an orders operator that polls, and that a test gives a pace and one habit more.
type habits struct {
	// poll is the pause between two passes, and sleep the one after each write to the StatefulSet.
	poll, sleep time.Duration
	// drains asks each member over HTTP to leave before it is removed.
	drains bool
	// shape changes the StatefulSet before it is created.
	shape func(*appsv1.StatefulSet)
	// before runs first in each pass. An error ends the pass.
	before func(pass) error
}

// pass is one visit to one Order.
type pass struct {
	context.Context
	client.Client
	env   conformance.Env
	order *unstructured.Unstructured
	// set has no UID if it does not exist.
	set *appsv1.StatefulSet
}

func (h habits) run(ctx context.Context, env conformance.Env) error {
	env.Config.QPS = -1
	api, err := client.New(env.Config, client.Options{})
	if err != nil {
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var all unstructured.UnstructuredList
		all.SetGroupVersionKind(newOrder().GroupVersionKind())
		if api.List(ctx, &all, client.InNamespace(env.Getenv("WATCH_NAMESPACE"))) != nil {
			return
		}
		for _, order := range all.Items {
			set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: order.GetNamespace(), Name: order.GetName()}}
			if order.GetDeletionTimestamp() == nil &&
				client.IgnoreNotFound(api.Get(ctx, client.ObjectKeyFromObject(set), set)) == nil {
				_ = h.visit(pass{ctx, api, env, &order, set}) // it comes round again
			}
		}
	}, max(h.poll, 250*time.Millisecond))
	return nil
}

func (h habits) visit(p pass) error {
	if h.before != nil {
		if err := h.before(p); err != nil {
			return err
		}
	}
	wanted, _, _ := unstructured.NestedInt64(p.order.Object, "spec", "replicas")
	image, _, _ := unstructured.NestedString(p.order.Object, "spec", "image")
	size, set := int32(wanted), p.set
	if set.UID != "" && !metav1.IsControlledBy(set, p.order) {
		return nil
	}
	before, steady := set.DeepCopy(), true
	switch {
	case set.UID == "":
		set.Spec = newSet(set.Name)
		set.Spec.Replicas = new(size)
	case h.drains:
		steady = p.resizeByOne(size)
	default:
		set.Spec.Replicas = new(size)
	}
	set.Spec.Template.Spec.Containers[0].Image = image
	s := set.Status
	done := s.ObservedGeneration == set.Generation && s.Replicas == size && s.ReadyReplicas == size &&
		s.UpdatedReplicas == size
	changed := !equality.Semantic.DeepEqual(before, set)
	if err := p.report(done && !changed && steady); err != nil || !changed {
		return err
	}
	defer pause(p, h.sleep)
	if set.UID != "" {
		return p.Update(p, set)
	}
	if err := ctrl.SetControllerReference(p.order, set, p.Scheme()); err != nil {
		return err
	}
	if h.shape != nil {
		h.shape(set)
	}
	return p.Create(p, set)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (p pass) report(ready bool) error {
	status := map[string]any{
		"observedGeneration": p.order.GetGeneration(), "phase": map[bool]string{true: "Ready", false: "Changing"}[ready],
	}
	if fmt.Sprint(status) == fmt.Sprint(p.order.Object["status"]) {
		return nil
	}
	p.order.Object["status"] = status
	return p.Status().Update(p, p.order)
}

// resizeByOne takes the StatefulSet one step towards a size, and reports whether its last member is known to stay.
func (p pass) resizeByOne(size int32) (steady bool) {
	set, have := p.set, *p.set.Spec.Replicas
	if size == 0 || have == 0 {
		var claims corev1.PersistentVolumeClaimList
		if size == 0 || p.List(p, &claims, client.InNamespace(set.Namespace)) == nil && len(claims.Items) == 0 {
			set.Spec.Replicas = new(size)
		}
		return true
	}
	last := fmt.Sprint(set.Name, "-", have-1)
	if have > size {
		p.call(http.MethodPost, last, "/decommission")
	}
	phase := p.call(http.MethodGet, last, "/phase")
	nextClaim := client.ObjectKey{Namespace: set.Namespace, Name: fmt.Sprint("data-", set.Name, "-", have)}
	switch {
	case phase == "left":
		set.Spec.Replicas = new(have - 1)
	case phase == "joined" && have < size && apierrors.IsNotFound(p.Get(p, nextClaim, &corev1.PersistentVolumeClaim{})):
		set.Spec.Replicas = new(have + 1)
	}
	return phase == "joined"
}

// call returns a member's reply; empty if there is none.
func (p pass) call(method, pod, path string) string {
	request, _ := http.NewRequestWithContext(p, method,
		fmt.Sprintf("http://%s.%s.%s.svc:8080%s", pod, p.set.Name, p.set.Namespace, path), nil)
	response, err := (&http.Client{Transport: p.env.Transport}).Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return string(reply)
}

// drainKeys are what the orders target needs for an operator that drains.
var drainKeys = []string{
	"features: [scale-in, rolling-update, decommission, member-calls]",
	"members: {http: [{port: 8080, method: POST, path: /decommission, does: leave}, {port: 8080, method: GET, path: /phase, reply: member.phase}]}",
}

// ordersWith copies the orders target with some keys added or replaced. It returns the copy's path.
func ordersWith(t *testing.T, keys ...string) string {
	t.Helper()
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(dir, os.DirFS("testdata"))).To(Succeed())
	text, err := os.ReadFile(ordersTarget)
	g.Expect(err).NotTo(HaveOccurred())
	all := strings.Join(keys, "\n") + "\n"
	for line := range strings.Lines(string(text)) {
		if key, _, _ := strings.Cut(line, ":"); !strings.Contains("\n"+strings.Join(keys, "\n"), "\n"+key+":") {
			all += line
		}
	}
	file := filepath.Join(dir, "orders.yaml")
	g.Expect(os.WriteFile(file, []byte(all), 0o600)).To(Succeed())
	return file
}

// play runs a scenario of the catalog, or a list of steps in brackets.
func play(t *testing.T, target string, operator conformance.Operator, scenario string) reports.Run {
	t.Helper()
	g := NewWithT(t)
	if strings.HasPrefix(scenario, "[") {
		file := filepath.Join(t.TempDir(), "mine.yaml")
		g.Expect(os.WriteFile(file, []byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: mine, steps: "+scenario+"}"),
			0o600)).To(Succeed())
		scenario = file
	}
	cases, err := conformance.Suite{Target: target, Operator: operator, Scenarios: []string{scenario}}.Cases()
	g.Expect(err).NotTo(HaveOccurred())
	return cases[0].Run(t.Context(), t)
}
