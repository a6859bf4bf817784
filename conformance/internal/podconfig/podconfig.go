// Package podconfig remembers which ConfigMaps and Secrets each container read as it started.
package podconfig

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

// Read is a ConfigMap or a Secret as a container found it.
type Read struct {
	Ref kube.Ref
	// Mounted says that it is a volume, which the container may read again. Its environment it cannot.
	Mounted bool
	// keys is empty if the container takes all.
	keys []string
	// found is nil if the object did not exist.
	found kube.Object
}

// Changed returns the keys that the container took, and that have other values in a later version of the object.
func (r Read) Changed(now kube.Object) []string {
	keys := slices.Clone(r.keys)
	if len(keys) == 0 {
		keys = slices.AppendSeq(slices.Collect(maps.Keys(valuesOf(r.found))), maps.Keys(valuesOf(now)))
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return !Differ(r.found, now, key) })
}

// Differ reports whether two versions of an object differ in a key. Either may be nil.
func Differ(a, b kube.Object, key string) bool {
	before, had := valuesOf(a)[key]
	after, has := valuesOf(b)[key]
	return had != has || before != after
}

func valuesOf(obj kube.Object) map[string]string {
	values := map[string]string{}
	var binary map[string][]byte
	switch obj := obj.(type) {
	case *corev1.ConfigMap:
		maps.Copy(values, obj.Data)
		binary = obj.BinaryData
	case *corev1.Secret:
		binary = obj.Data
	}
	for key, value := range binary {
		values[key] = string(value)
	}
	return values
}

// Reads holds those of each container's last start. The zero value is ready.
type Reads struct{ starts map[container]start }

type container struct {
	pod  types.UID
	name string
}

type start struct {
	restarts int32
	reads    []Read
}

// Observe takes each version of each pod, with the objects as they are then. A start shows a little after the container
// has read, so a value that changed in between counts as read.
func (r *Reads) Observe(pod *corev1.Pod, objects *kube.Cache) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		id := container{pod.UID, status.Name}
		last, known := r.starts[id]
		if status.State.Running == nil && status.State.Terminated == nil || known && last.restarts == status.RestartCount {
			continue
		}
		reads := sourcesOf(pod, status.Name)
		for i := range reads {
			reads[i].found = objects.Get(reads[i].Ref)
		}
		if r.starts == nil {
			r.starts = map[container]start{}
		}
		r.starts[id] = start{restarts: status.RestartCount, reads: reads}
	}
}

// Of returns what the containers of a pod have read; nothing for nil.
func (r *Reads) Of(pod *corev1.Pod) (reads []Read) {
	if pod == nil {
		return nil
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		reads = append(reads, r.starts[container{pod.UID, status.Name}].reads...)
	}
	return reads
}
