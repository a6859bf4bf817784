// Package specs is the Ginkgo suite that puts the reference operator through the
// catalog, in the simulator and on envtest, and the runner through its paces.
package specs
