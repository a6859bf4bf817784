// Package nodeimage knows the node images that kind has published.
package nodeimage

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/patchlevel"
)

// published has the images that were released with the version of kind in go.mod.
var published = map[string]string{"1.31": "1.31.14", "1.32": "1.32.11", "1.33": "1.33.7",
	"1.34": "1.34.3", "1.35": "1.35.0"}

var patchVersion = regexp.MustCompile(`^1\.\d+\.\d+$`)

// Published names the image for a version such as "1.34". A patch version is taken on trust.
func Published(version string) (string, error) {
	version = patchlevel.Pin(version)
	if full, known := published[version]; known {
		version = full
	}
	if !patchVersion.MatchString(version) {
		return "", fmt.Errorf(
			"no node image is known for Kubernetes %q: choose one of %s, give a patch version, or name a node image",
			version, strings.Join(slices.Sorted(maps.Keys(published)), ", "))
	}
	return "kindest/node:v" + version, nil
}
