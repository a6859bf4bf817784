package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/internal/kube"
)

const serveTimeout = time.Minute

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// Install creates the objects, or replaces those that exist. CRDs go first and
// are served before it goes on; then namespaces, then the rest in their order.
// An object of a namespaced kind must name its namespace.
func Install(ctx context.Context, config *rest.Config, objects []kube.Object) error {
	s, err := connect(config)
	if err != nil {
		return err
	}
	var crds, namespaces, others []kube.Object
	for _, obj := range objects {
		switch kube.KindOf(obj).GroupKind() {
		case crdKind.GroupKind():
			crds = append(crds, obj)
		case kube.NamespaceKind.GroupKind():
			namespaces = append(namespaces, obj)
		default:
			others = append(others, obj)
		}
	}
	each := func(objects []kube.Object, do func(context.Context, kube.Object) error) error {
		for _, obj := range objects {
			if err := do(ctx, obj); err != nil {
				return fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
			}
		}
		return nil
	}
	if err := each(crds, s.put); err != nil {
		return err
	}
	if err := each(crds, s.awaitServed); err != nil {
		return err
	}
	return each(slices.Concat(namespaces, others), s.put)
}

func (s *server) put(ctx context.Context, obj kube.Object) error {
	r, err := s.resource(ctx, kube.KindOf(obj))
	if err != nil {
		return err
	}
	if r.namespaced && obj.GetNamespace() == "" {
		return errors.New("its kind is namespaced, and it names no namespace")
	}
	obj = kube.Copy(obj)
	obj.SetResourceVersion("")
	obj.SetUID("")
	if _, err := s.Create(ctx, obj); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		present, err := s.Get(ctx, kube.RefOf(obj))
		if err != nil {
			return err
		}
		obj.SetResourceVersion(present.GetResourceVersion())
		_, err = s.Update(ctx, obj, "")
		return err
	})
}

func (s *server) awaitServed(ctx context.Context, obj kube.Object) error {
	var lacking error
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, serveTimeout, true,
		func(ctx context.Context) (bool, error) {
			stored, err := s.Get(ctx, kube.Ref{Kind: crdKind, Name: obj.GetName()})
			if err != nil {
				return false, err
			}
			crd, err := asCRD(stored)
			if err != nil {
				return false, err
			}
			if names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted); names != nil &&
				names.Status == apiextensionsv1.ConditionFalse {
				return false, fmt.Errorf("its names were refused: %s", names.Message)
			}
			if lacking = s.discovered(ctx, crd); lacking == nil {
				lacking = s.backdate(ctx, crd)
			}
			return lacking == nil, nil
		})
	if wait.Interrupted(err) && ctx.Err() == nil && lacking != nil {
		return fmt.Errorf("not served after %s: %w", serveTimeout, lacking)
	}
	return err
}

func asCRD(obj kube.Object) (*apiextensionsv1.CustomResourceDefinition, error) {
	fields, err := kube.Fields(obj)
	if err != nil {
		return nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return crd, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, crd)
}

// discovered checks both forms of discovery, which are updated apart: clients use either.
func (s *server) discovered(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	_, lists, err := s.discovery.ServerGroupsAndResourcesWithContext(ctx)
	if err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		listed := slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == kind.GroupVersion().String() &&
				slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == crd.Spec.Names.Plural })
		})
		if !listed {
			return fmt.Errorf("discovery does not list version %s", version.Name)
		}
		if _, err := s.resource(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

// backdate makes a CRD look long established. For its first five seconds the
// server holds each create back by two, for the sake of peers that it does not
// have here; the first run would take that for an operator that is slow or quiet.
func (s *server) backdate(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	established := apihelpers.FindCRDCondition(crd, apiextensionsv1.Established)
	if established == nil || established.Status != apiextensionsv1.ConditionTrue {
		return errors.New("it is not established")
	}
	established.LastTransitionTime = metav1.NewTime(crd.CreationTimestamp.Add(-time.Minute))
	_, err := s.Update(ctx, crd, "status")
	return err
}
