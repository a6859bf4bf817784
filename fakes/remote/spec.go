// Package remote gives each resource a second cluster, and plays the installer
// that builds it. The cluster is an API server in memory with no controllers,
// so nothing in it moves unless the operator moves it.
//
// This package is not stable: its Go API may change in any release.
package remote

import "encoding/json"

// Spec is the remote section of a target file. In its texts, {name} stands for the name of the installer's object.
type Spec struct {
	// Install lists the files and folders of the remote cluster's CRDs.
	Install []string `json:"install" file:"required"`
	// Foreign are objects that somebody else keeps there.
	Foreign    []json.RawMessage `json:"foreign,omitempty"`
	Kubeconfig Kubeconfig        `json:"kubeconfig" file:"required"`
	Installer  Installer         `json:"installer" file:"required"`
}

// Kubeconfig is where the installer leaves the way to the remote cluster.
type Kubeconfig struct {
	Secret string `json:"secret" file:"required"`
	Key    string `json:"key" file:"required"`
}

// Installer is the controller that builds the remote cluster when the operator asks for it.
type Installer struct {
	// Watches is the kind of the object with which the operator asks. It is named as the resource.
	Watches Kind `json:"watches" file:"required"`
	// Begins and Ends are merge patches of that object.
	Begins json.RawMessage `json:"begins" file:"required"`
	// Creates are made beside it when the work is done, and go when the remote cluster does.
	Creates []json.RawMessage `json:"creates,omitempty"`
	Ends    json.RawMessage   `json:"ends" file:"required"`
}

// Kind names a kind of object.
type Kind struct {
	APIVersion string `json:"apiVersion" file:"required"`
	Kind       string `json:"kind" file:"required"`
}
