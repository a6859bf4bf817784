package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/conformance/internal/supervisor"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

const definitionKind = "CustomResourceDefinition"

func (o Options) release() supervisor.Release {
	return supervisor.Release{Spec: o.Target.Operator, Driver: o.Driver}
}

// deploy prepares the release on which the scenario starts.
func (r *Run) deploy() error {
	o := r.options
	if o.Previous == nil {
		return r.operator.Deploy(o.release())
	}
	r.downgraded = true
	if err := r.replace(func(each target.Replacement) kube.Object { return each.Before }); err != nil {
		return fmt.Errorf("operator.previous.install: %w", err)
	}
	return r.operator.Deploy(supervisor.Release{Spec: o.Target.Operator.PreviousRelease(), Driver: o.Previous})
}

func (r *Run) upgradeOperator(scenarios.Step) error {
	return r.operator.Upgrade(r.options.release(), func() error {
		err := r.replace(func(each target.Replacement) kube.Object { return each.After })
		r.downgraded = err != nil
		return err
	})
}

// replace installs one release's form of each object in which the two differ.
func (r *Run) replace(form func(target.Replacement) kube.Object) error {
	l := &r.loop
	for _, each := range l.Target.Operator.Previous.Manifests.Replacements {
		obj, err := form(each), error(nil)
		switch {
		case obj == nil:
		case each.ClusterWide:
			err = l.Engine.Aside(func() error { return putShared(l.Ctx, l.Session.API(), obj) })
		default:
			var local *unstructured.Unstructured
			if local, err = r.editor.localized(obj); err == nil {
				err = put(l.Ctx, l.API, local)
			}
		}
		if err != nil {
			return fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
		}
	}
	return nil
}

// restoreShared leaves the cluster as the next run expects it, if this one ended before its upgrade.
func (r *Run) restoreShared(ctx context.Context) error {
	if !r.downgraded || r.options.Cluster.Traits().InMemory {
		return nil
	}
	for _, each := range r.loop.Target.Operator.Previous.Manifests.Replacements {
		if each.ClusterWide && each.After != nil {
			if err := putShared(ctx, r.loop.Session.API(), each.After); err != nil {
				return fmt.Errorf("restoring %s: %w", kube.RefOf(each.After), err)
			}
		}
	}
	return nil
}

// putShared is put for an object with no namespace. It returns when a CRD is established.
func putShared(ctx context.Context, api kube.API, obj kube.Object) error {
	wanted, err := editable(obj)
	if err == nil {
		err = put(ctx, api, wanted)
	}
	if err != nil || wanted.GetKind() != definitionKind {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		crd, err := getEditable(ctx, api, kube.RefOf(obj))
		return err == nil && slices.ContainsFunc(itemsOf(crd, "status", "conditions"), func(c map[string]any) bool {
			return c["type"] == "Established" && c["status"] == "True"
		}), err
	})
}

// put creates an object, or replaces it.
func put(ctx context.Context, api kube.API, wanted *unstructured.Unstructured) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		obj := wanted.DeepCopy()
		present, err := getEditable(ctx, api, kube.RefOf(obj))
		switch {
		case apierrors.IsNotFound(err):
			_, err = api.Create(ctx, obj)
			return err
		case err != nil:
			return err
		case obj.GetKind() == definitionKind:
			if err := keepStoredVersions(obj, present); err != nil {
				return err
			}
		}
		obj.SetResourceVersion(present.GetResourceVersion())
		_, err = api.Update(ctx, obj, "")
		return err
	})
}

// keepStoredVersions adds, as not served, each version that the API server would not let a CRD drop.
func keepStoredVersions(crd, present *unstructured.Unstructured) error {
	stored, _, _ := unstructured.NestedStringSlice(present.Object, "status", "storedVersions")
	versions, _, _ := unstructured.NestedSlice(crd.Object, "spec", "versions")
	for _, version := range itemsOf(present, "spec", "versions") {
		name, _ := version["name"].(string)
		kept := slices.ContainsFunc(itemsOf(crd, "spec", "versions"),
			func(v map[string]any) bool { return v["name"] == name })
		if !kept && slices.Contains(stored, name) {
			version["served"], version["storage"] = false, false
			versions = append(versions, version)
		}
	}
	return unstructured.SetNestedSlice(crd.Object, versions, "spec", "versions")
}

func getEditable(ctx context.Context, api kube.API, ref kube.Ref) (*unstructured.Unstructured, error) {
	obj, err := api.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	return editable(obj)
}

func itemsOf(obj *unstructured.Unstructured, path ...string) (items []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	list, _ := field.([]any)
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			items = append(items, fields)
		}
	}
	return items
}
