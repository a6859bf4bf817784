package custom

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/applyconfiguration"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Definition is a CustomResourceDefinition.
type Definition = apiextensionsv1.CustomResourceDefinition

// installed is when the definitions that a server starts with were created: the start of virtual time.
var installed = metav1.NewTime(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))

// Definitions is the kind of the definitions themselves.
var Definitions = &kind.Kind{
	GVK:    apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	Plural: "customresourcedefinitions", Singular: "customresourcedefinition", ListKind: "CustomResourceDefinitionList",
	ShortNames: []string{"crd", "crds"}, Categories: []string{"api-extensions"},
	Type: reflect.TypeFor[Definition](), Status: true, CountsGenerations: true, NeedsVersion: true,
	ValidName: apivalidation.NameIsDNSSubdomain,
	Columns: []kind.Column{{
		TableColumnDefinition: metav1.TableColumnDefinition{Name: "Created At", Type: "date"},
		Cell:                  func(obj kube.Object) any { return obj.GetCreationTimestamp().UTC().Format(time.RFC3339) },
	}},
	Types: sync.OnceValues(func() (managedfields.TypeConverter, error) {
		scheme := runtime.NewScheme()
		err := apiextensionsv1.AddToScheme(scheme)
		return applyconfiguration.NewTypeConverter(scheme), err
	}),
	Rules: kind.Rules{
		Default: func(obj kube.Object) { apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(As(obj)) },
		Prepare: func(_ kind.Cluster, obj, _ kube.Object) error {
			crd := As(obj)
			if stored, err := apihelpers.GetCRDStorageVersion(crd); err == nil &&
				!slices.Contains(crd.Status.StoredVersions, stored) {
				crd.Status.StoredVersions = append(slices.Clip(crd.Status.StoredVersions), stored)
			}
			return nil
		},
		Validate: func(obj, old kube.Object, found field.ErrorList) field.ErrorList {
			return append(found, validateDefinition(As(obj), As(old))...)
		},
		ValidateStatus: func(obj, _ kube.Object, found field.ErrorList) field.ErrorList {
			return append(found, validateStoredVersions(As(obj))...)
		},
	},
}

// As returns nil for anything but a definition.
func As(obj kube.Object) *Definition {
	crd, _ := obj.(*Definition)
	return crd
}

// Install returns the kinds that the definitions serve, and the definitions as a server shows them.
func Install(crds []kube.Object) (kinds []*kind.Kind, shown []*wire.Object, err error) {
	for i, obj := range crds {
		if gvk := obj.GetObjectKind().GroupVersionKind(); gvk != Definitions.GVK {
			return nil, nil, fmt.Errorf("%q is a %s of %s, not a CustomResourceDefinition of %s", obj.GetName(), gvk.Kind,
				gvk.GroupVersion(), Definitions.GVK.GroupVersion())
		}
		crd, served, err := install(obj, i+1)
		if err != nil {
			return nil, nil, fmt.Errorf("CustomResourceDefinition %s: %w", obj.GetName(), err)
		}
		kinds, shown = append(kinds, served...), append(shown, &wire.Object{Kind: Definitions, Value: crd})
	}
	return kinds, shown, nil
}

func install(obj kube.Object, revision int) (*Definition, []*kind.Kind, error) {
	obj, err := Definitions.Import(obj)
	if err != nil {
		return nil, nil, err
	}
	crd := As(obj)
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	Definitions.Default(crd)
	served, errs := Compile(crd)
	if len(errs) > 0 {
		return nil, nil, errs.ToAggregate()
	}
	sum := sha256.Sum256([]byte(crd.Name))
	crd.UID = types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]))
	crd.ResourceVersion, crd.Generation, crd.CreationTimestamp = strconv.Itoa(revision), 1, installed
	Establish(crd, installed)
	return crd, served, nil
}

// Establish says in a definition's status that its names are accepted and served.
func Establish(crd *Definition, now metav1.Time) {
	crd.Status.AcceptedNames = crd.Spec.Names
	setCondition(crd, apiextensionsv1.NamesAccepted, apiextensionsv1.ConditionTrue, "NoConflicts",
		"no conflicts found", now)
	setCondition(crd, apiextensionsv1.Established, apiextensionsv1.ConditionTrue, "InitialNamesAccepted",
		"the initial names have been accepted", now)
}

// Reject says in a definition's status that another has its kind.
func Reject(crd *Definition, now metav1.Time) {
	setCondition(crd, apiextensionsv1.NamesAccepted, apiextensionsv1.ConditionFalse, "KindConflict",
		fmt.Sprintf("%q is already in use", crd.Spec.Names.Kind), now)
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		setCondition(crd, apiextensionsv1.Established, apiextensionsv1.ConditionFalse, "NotAccepted",
			"not all names are accepted", now)
	}
}

// Terminate marks a definition for deletion, which waits for its objects to go.
func Terminate(crd *Definition, now metav1.Time) {
	crd.DeletionTimestamp = &now
	if !apihelpers.CRDHasFinalizer(crd, apiextensionsv1.CustomResourceCleanupFinalizer) {
		crd.Finalizers = append(slices.Clip(crd.Finalizers), apiextensionsv1.CustomResourceCleanupFinalizer)
	}
	setCondition(crd, apiextensionsv1.Terminating, apiextensionsv1.ConditionTrue, "InstanceDeletionPending",
		"CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon", now)
}

// setCondition leaves the list that crd had untouched.
func setCondition(
	crd *Definition, name apiextensionsv1.CustomResourceDefinitionConditionType, status apiextensionsv1.ConditionStatus,
	reason, message string, now metav1.Time,
) {
	condition := apiextensionsv1.CustomResourceDefinitionCondition{Type: name, Status: status, Reason: reason,
		Message: message, LastTransitionTime: now}
	crd.Status.Conditions = slices.Clone(crd.Status.Conditions)
	had := apihelpers.FindCRDCondition(crd, name)
	if had == nil {
		crd.Status.Conditions = append(crd.Status.Conditions, condition)
		return
	}
	if had.Status == status {
		condition.LastTransitionTime = had.LastTransitionTime
	}
	*had = condition
}
