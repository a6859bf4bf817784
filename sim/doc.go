// Package sim adds simulated controllers to an API server that has none, such as envtest's.
// With one call of [Attach], in every namespace:
//
//   - StatefulSets and Deployments make pods, and roll and scale them as Kubernetes does;
//   - pods are scheduled, become ready and terminate, each within about 100 ms, and claims bind;
//   - the garbage collector follows owner references, also for CRDs that are installed later;
//   - a deleted namespace is emptied and goes away;
//   - Jobs complete, Services get EndpointSlices, and PodDisruptionBudgets get a status.
//
// A pod whose image has the tag "broken" crash-loops, and a [Pod] handle crashes, holds and heals any other.
//
// # Limits
//
// No containers run, so a wrong command line or a broken probe goes unnoticed, and there are no logs and no exec.
// Nothing listens at a pod's address. There are no Node or PersistentVolume objects, and no DaemonSet, CronJob or
// ServiceAccount controllers. EndpointSlices hold names in place of addresses. A claim grows only if the suite has made
// a StorageClass that allows it.
//
// The simulated kubelet owns the status of pods, and the other controllers that of their kinds:
// a test that writes these itself will be overruled.
//
// docs/internals/simulator-controllers.md and docs/internals/simulator-workloads.md have the details.
package sim
