// Package api holds only tests. They send the same requests to the in-memory API server and to kube-apiserver,
// and compare the answers. docs/internals/simulator-api.md says how.
package api
