package yamlfile

import (
	"regexp"
	"strings"
)

// APIVersion is the format version of scenario and target files.
const APIVersion = "seatrial.dev/v1"

// Header opens every scenario and target file.
type Header struct {
	APIVersion string `json:"apiVersion" file:"required"`
	Kind       string `json:"kind" file:"required"`
	// Schema tells an editor where the JSON Schema is. seatrial ignores it.
	Schema string `json:"$schema,omitempty"`
}

// IsA records a problem if the document says that it is something else. It reports whether the rest is worth reading.
func (n Node) IsA(kind string) bool {
	if given := n.Key("kind"); given != n && given.Text() != kind {
		given.Errorf("kind is %s, but %q is needed here", given.describe(), kind)
		if !strings.EqualFold(given.Text(), kind) {
			return false
		}
	}
	if given := n.Key("apiVersion"); given != n && given.Text() != APIVersion {
		given.Errorf("apiVersion is %s, but this release reads %s", given.describe(), APIVersion)
		return strings.EqualFold(given.Text(), APIVersion)
	}
	return true
}

var validName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.]{0,99}$`)

// CheckName records a problem unless the document's name can be part of a file name.
func (n Node) CheckName(name string) {
	if name != "" && !validName.MatchString(name) {
		n.Key("name").Errorf("the name %.60q must be at most 100 ASCII letters, digits, dashes, dots and underscores, and start with a letter or digit", name)
	}
}
