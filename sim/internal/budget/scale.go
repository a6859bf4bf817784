package budget

import (
	"context"
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

var definitionKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// unknownScale says why the number of pods that there should be cannot be found. It is no failure of the harness.
type unknownScale string

func (e unknownScale) Error() string { return string(e) }

// scales finds how many pods their controllers want.
type scales struct {
	cache *kube.Cache
	api   kube.API
	// paths has, for each custom kind that was looked up, the path of the size in its scale subresource, if it has one.
	paths map[schema.GroupVersionKind][]string
}

// sum counts each controller once. A pod that has none counts for nothing.
func (s *scales) sum(ctx context.Context, pods []*corev1.Pod) (total int32, _ error) {
	counted := map[types.UID]bool{}
	for _, pod := range pods {
		ref := metav1.GetControllerOfNoCopy(pod)
		if ref == nil || counted[ref.UID] {
			continue
		}
		counted[ref.UID] = true
		owner := s.cache.ByUID(ref.UID)
		if set, ok := owner.(*appsv1.ReplicaSet); ok {
			if above := metav1.GetControllerOfNoCopy(set); above != nil && above.Kind == "Deployment" {
				if counted[above.UID] {
					continue
				}
				counted[above.UID], owner = true, s.cache.ByUID(above.UID)
			}
		}
		if owner == nil {
			return 0, unknownScale(fmt.Sprintf("found no controllers for pod %q", pod.Name))
		}
		size, err := s.of(ctx, owner)
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}

func (s *scales) of(ctx context.Context, owner kube.Object) (int32, error) {
	kind := kube.KindOf(owner)
	switch owner := owner.(type) {
	case *appsv1.StatefulSet:
		return ptr.Deref(owner.Spec.Replicas, 1), nil
	case *appsv1.Deployment:
		return ptr.Deref(owner.Spec.Replicas, 1), nil
	case *appsv1.ReplicaSet:
		return ptr.Deref(owner.Spec.Replicas, 1), nil
	case *unstructured.Unstructured:
		path, err := s.pathOf(ctx, kind)
		if err != nil {
			return 0, err
		}
		if size, found, _ := unstructured.NestedInt64(owner.Object, path...); found && path != nil {
			return int32(size), nil
		}
	}
	return 0, unknownScale(fmt.Sprintf("%s does not implement the scale subresource", kind.GroupKind()))
}

func (s *scales) pathOf(ctx context.Context, kind schema.GroupVersionKind) ([]string, error) {
	if path, known := s.paths[kind]; known {
		return path, nil
	}
	definitions, err := s.api.List(ctx, definitionKind, "")
	if err != nil {
		return nil, err
	}
	var path []string
	for _, obj := range definitions {
		if !strings.HasSuffix(obj.GetName(), "."+kind.Group) {
			continue
		}
		// Only these fields are converted, since a schema may run to megabytes.
		var definition struct {
			Spec struct {
				Group    string                                        `json:"group"`
				Names    apiextensionsv1.CustomResourceDefinitionNames `json:"names"`
				Versions []struct {
					Name         string                                     `json:"name"`
					Subresources apiextensionsv1.CustomResourceSubresources `json:"subresources"`
				} `json:"versions"`
			} `json:"spec"`
		}
		fields, err := kube.Fields(obj)
		if err = errors.Join(err, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &definition)); err != nil {
			return nil, err
		}
		for _, version := range definition.Spec.Versions {
			defined := schema.GroupVersionKind{Group: definition.Spec.Group, Version: version.Name,
				Kind: definition.Spec.Names.Kind}
			if scale := version.Subresources.Scale; scale != nil && defined == kind {
				path = strings.Split(strings.TrimPrefix(scale.SpecReplicasPath, "."), ".")
			}
		}
	}
	s.paths[kind] = path
	return path, nil
}
