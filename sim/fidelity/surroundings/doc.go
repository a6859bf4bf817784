// Package surroundings has only tests. They hold the simulated scheduler, and the controllers of budgets, Endpoints,
// Jobs and a namespace's own objects, to kube-scheduler and kube-controller-manager. See docs/internals/fidelity.md.
package surroundings
