package target

// Operator is how to start the operator's process.
type Operator struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// Dir is its working folder; the default is the target file's.
	Dir string `json:"dir,omitempty"`
}
