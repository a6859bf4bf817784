package member

import (
	"slices"
	"strings"
)

// TLS says that members serve a port over TLS. Each file is the absolute path at which the pod mounts it, or
// SECRET/KEY for a Secret that a member reads by itself. {pod} and {resource} stand for those names.
type TLS struct {
	Port int `json:"port" file:"required"`
	// Cert and Key are the member's. Without them it has a certificate that no known authority has signed.
	Cert string `json:"cert,omitempty"`
	Key  string `json:"key,omitempty"`
	// ClientCA makes it mutual: the operator must show a certificate that this authority has signed.
	ClientCA string `json:"clientCA,omitempty"`
}

// Program is a helper program that speaks for members at a port.
type Program struct {
	Port int `json:"port" file:"required"`
	// Command is the program and its arguments. It runs in the target file's folder.
	Command []string `json:"command" file:"required"`
	// Dir is that folder.
	Dir string `json:"-"`
}

// TLSAt is nil if members serve that port in plain text.
func (s Spec) TLSAt(port int) *TLS {
	if i := slices.IndexFunc(s.TLS, func(t TLS) bool { return t.Port == port }); i >= 0 {
		return &s.TLS[i]
	}
	return nil
}

// HasProgramAt reports whether the helper program answers at that port.
func (s Spec) HasProgramAt(port int) bool { return s.Program != nil && s.Program.Port == port }

// FillNames replaces {pod} and {resource} in a name or a path.
func FillNames(text, pod, resource string) string {
	return strings.NewReplacer("{pod}", pod, "{resource}", resource).Replace(text)
}
