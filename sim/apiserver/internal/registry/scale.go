package registry

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var scaleKind = &kind.Kind{
	GVK: autoscalingv1.SchemeGroupVersion.WithKind("Scale"), Type: reflect.TypeFor[autoscalingv1.Scale](),
	Columns: []kind.Column{
		scaleColumn("Desired", func(s *autoscalingv1.Scale) int32 { return s.Spec.Replicas }),
		scaleColumn("Available", func(s *autoscalingv1.Scale) int32 { return s.Status.Replicas }),
	},
}

func scaleColumn(name string, cell func(*autoscalingv1.Scale) int32) kind.Column {
	return kind.Column{TableColumnDefinition: metav1.TableColumnDefinition{Name: name, Type: "integer"},
		Cell: func(obj kube.Object) any {
			scale, _ := obj.(*autoscalingv1.Scale)
			return cell(scale)
		}}
}

func scaleOf(o *wire.Object) (*wire.Object, error) {
	scale, complete := scaleOrZero(o)
	if !complete {
		return nil, apierrors.NewInternalError(fmt.Errorf("the spec replicas field %q does not exist",
			"."+strings.Join(o.Kind.Scale.Path, ".")))
	}
	return scale, nil
}

func asScale(k *kind.Kind, obj kube.Object) kube.Object {
	scale, _ := scaleOrZero(&wire.Object{Kind: k, Value: obj})
	return scale.Value
}

func scaleOrZero(o *wire.Object) (result *wire.Object, complete bool) {
	obj := o.Value
	spec, status, selector := o.Kind.Scale.Read(obj)
	scale := &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{
			Name: obj.GetName(), Namespace: obj.GetNamespace(), UID: obj.GetUID(),
			ResourceVersion: obj.GetResourceVersion(), CreationTimestamp: obj.GetCreationTimestamp(),
		},
		Status: autoscalingv1.ScaleStatus{Replicas: status, Selector: selector},
	}
	scale.SetGroupVersionKind(scaleKind.GVK)
	if spec != nil {
		scale.Spec.Replicas = *spec
	}
	return &wire.Object{Kind: scaleKind, Value: scale}, spec != nil
}

// scaled returns the update to old that a Scale asks for.
func scaled(k *kind.Kind, old, body kube.Object) (kube.Object, error) {
	scale := body.(*autoscalingv1.Scale) //nolint:forcetypeassert // decoded as the request's Body
	if scale.Spec.Replicas < 0 && k.Type != nil {
		return nil, scaleKind.Invalid(scale.Name, field.ErrorList{
			field.Invalid(field.NewPath("spec", "replicas"), scale.Spec.Replicas, "must be greater than or equal to 0"),
		})
	}
	obj := kube.Copy(old)
	if k.Type != nil {
		obj.SetUID(cmp.Or(scale.UID, old.GetUID()))
	}
	if scale.ResourceVersion != "" {
		obj.SetResourceVersion(scale.ResourceVersion)
	}
	return obj, k.Scale.Write(obj, scale.Spec.Replicas)
}
