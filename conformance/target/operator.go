package target

// Operator is how to start the operator's process.
type Operator struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Dir is its working folder; the default is the target file's.
	Dir string `json:"dir,omitempty"`
	// InCluster gives it what a pod has: a network of its own, the cluster's names, and a service account's files. It needs Linux.
	InCluster bool `json:"inCluster,omitempty"`
}
