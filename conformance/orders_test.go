package conformance_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/conformance"
)

// TestMain makes the test binary the orders operator when it is called manager, which saves linking another.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "manager" {
		os.Exit(m.Run())
	}
	flag.String("metrics-bind-address", "0", "not used")
	flag.Parse()
	if err := (orders{}).run(ctrl.SetupSignalHandler(),
		conformance.Env{Config: ctrl.GetConfigOrDie(), Getenv: os.Getenv}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// orders is an operator that needs no member behaviour: one StatefulSet for each Order.
type orders struct {
	// boastful goes on saying Ready, once it has.
	boastful bool
}

func newOrder() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Order"}}
}

func (o orders) run(ctx context.Context, env conformance.Env) error {
	manager, err := ctrl.NewManager(env.Config, ctrl.Options{
		Logger: env.Logger, Metrics: server.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{env.Getenv("WATCH_NAMESPACE"): {}}},
	})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).For(newOrder()).Owns(&appsv1.StatefulSet{}).Complete(
		reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{}, o.reconcile(ctx, manager.GetClient(), request)
		}))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

func (o orders) reconcile(ctx context.Context, api client.Client, request ctrl.Request) error {
	order := newOrder()
	if err := api.Get(ctx, request.NamespacedName, order); err != nil || order.GetDeletionTimestamp() != nil {
		return client.IgnoreNotFound(err)
	}
	size, _, _ := unstructured.NestedInt64(order.Object, "spec", "replicas")
	image, _, _ := unstructured.NestedString(order.Object, "spec", "image")
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, api, set, func() error {
		if set.UID == "" {
			set.Spec = newSet(request.Name)
		} else if !metav1.IsControlledBy(set, order) {
			return fmt.Errorf("%s is of an earlier Order", set.Name)
		}
		set.Spec.Replicas, set.Spec.Template.Spec.Containers[0].Image = new(int32(size)), image
		return ctrl.SetControllerReference(order, set, api.Scheme())
	})
	if err != nil {
		return err
	}
	status, n := map[string]any{"observedGeneration": order.GetGeneration(), "phase": "Changing"}, int32(size)
	phase, _, _ := unstructured.NestedString(order.Object, "status", "phase")
	if s := set.Status; o.boastful && phase == "Ready" || s.ObservedGeneration == set.Generation && s.Replicas == n &&
		s.ReadyReplicas == n && s.UpdatedReplicas == n {
		status["phase"] = "Ready"
	}
	if fmt.Sprint(status) == fmt.Sprint(order.Object["status"]) {
		return nil
	}
	order.Object["status"] = status
	return api.Status().Update(ctx, order)
}

func newSet(name string) appsv1.StatefulSetSpec {
	labels := map[string]string{"order": name}
	return appsv1.StatefulSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "db"}}}},

		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenScaled: "Delete",
			WhenDeleted: "Delete"},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{
			ObjectMeta: metav1.ObjectMeta{Name: "data"},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
				},
			},
		}},
	}
}
