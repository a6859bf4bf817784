package model

import (
	"slices"

	"github.com/seatrial/seatrial/internal/expr"
)

// readsOperator reports whether a condition reads something that the operator writes to say how things are. A
// StatefulSet's status is Kubernetes' word, and the operator does not answer for it.
func readsOperator(condition string) bool {
	isMark := func(path []string) bool {
		return len(path) > 1 && path[0] == "metadata" && (path[1] == "annotations" || path[1] == "labels")
	}
	return slices.Contains(expr.Resource.Selects(condition, "resource"), "status") ||
		slices.ContainsFunc(expr.Resource.Paths(condition, "resource"), isMark) ||
		slices.ContainsFunc(expr.Resource.Paths(condition, "statefulSet"), isMark)
}
