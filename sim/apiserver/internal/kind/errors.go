package kind

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const reasonUnsupported metav1.StatusReason = "NotImplemented"

// Unsupported is the error for what a real server would do and this one cannot.
func Unsupported(format string, args ...any) error {
	return Failure(http.StatusNotImplemented, reasonUnsupported,
		"the simulated API server does not support "+fmt.Sprintf(format, args...))
}

// IsUnsupported reports whether err came from Unsupported.
func IsUnsupported(err error) bool {
	return err != nil && apierrors.ReasonForError(err) == reasonUnsupported
}

// Failure is a status error with no details.
func Failure(code int32, reason metav1.StatusReason, message string) error {
	return &apierrors.StatusError{
		ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message},
	}
}

// Invalid returns nil for no errors. It sorts them, because validators walk maps.
func (k *Kind) Invalid(name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	errs = slices.CompactFunc(errs, func(a, b *field.Error) bool { return a.Error() == b.Error() })
	return apierrors.NewInvalid(k.Stored().GVK.GroupKind(), name, errs)
}
