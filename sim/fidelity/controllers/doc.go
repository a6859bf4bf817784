// Package controllers holds the simulated controllers to kube-controller-manager. It has only tests: the same
// steps go to both, and all objects are compared after each. docs/internals/fidelity.md has the method and the results.
package controllers
