// Package patchlevel gives one meaning, on every cluster, to a minor version of Kubernetes whose patches differ in
// what an operator sees.
package patchlevel

import "strings"

// pinned has the patch that each such version stands for. Kubernetes 1.35.4 turned the StatefulSet controller's
// maxUnavailable off again, and envtest and kind publish only 1.35.0.
var pinned = map[string]string{"1.35": "1.35.0"}

// Pin returns the patch version that a version such as "1.35" stands for. It leaves any other version as it is.
func Pin(version string) string {
	if full, ok := pinned[strings.TrimPrefix(version, "v")]; ok {
		return full
	}
	return version
}
