package control

import (
	"errors"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var (
	// ErrRefused marks the API server's refusal of something that a user wrote, such as
	// a pod made from a bad template. It is retried for ever, and is no failure of the harness.
	ErrRefused = errors.New("refused")

	errStale = errors.New("the object has changed")
)

// Refusal reports whether the API server turned down the content of a write.
func Refusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) && !namespaceIsGoing(err)
}

func isPermanent(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || errors.Is(err, ErrRefused) {
		return false
	}
	switch status.ErrStatus.Code {
	case http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusNotImplemented:
		return true
	}
	return false
}

func denied(err error) bool {
	return !errors.Is(err, ErrRefused) && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err))
}

// outdated reports whether a write failed because the cache is behind.
func outdated(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func namespaceIsGoing(err error) bool {
	return apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) || notFoundKind(err) == "namespaces"
}

// absent tells an object that does not exist from a path that is not served, which is a 404 too.
func absent(err error) bool { return notFoundKind(err) != "" }

func notFoundKind(err error) string {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return ""
	}
	if details := status.ErrStatus.Details; details != nil && details.Name != "" {
		return details.Kind
	}
	return ""
}
