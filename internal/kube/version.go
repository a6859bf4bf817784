package kube

// DefaultVersion is the version of Kubernetes that runs use when none is asked for. Every kind of cluster has it.
const DefaultVersion = "1.34"
