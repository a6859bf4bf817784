package apiserver

import (
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/patchlevel"
)

// Version is the release of Kubernetes that Compile follows.
const Version = "1.37.2"

// usualPatch completes a release that is given without a patch number.
var usualPatch = map[string]string{"1.34": "1.34.3", "1.35": patchlevel.Pin("1.35"), "1.36": "1.36.4", "1.37": Version}

var releaseForm = regexp.MustCompile(`^v?(1\.\d+)(\.(?:0|[1-9]\d{0,3}))?$`)

func parseRelease(release string) (*version.Version, error) {
	parts := releaseForm.FindStringSubmatch(release)
	switch {
	case parts == nil || usualPatch[parts[1]] == "":
		return nil, fmt.Errorf("the simulator follows Kubernetes 1.34 to 1.37, with or without a patch number, not %q",
			release)
	case parts[2] == "":
		return version.Parse(usualPatch[parts[1]])
	}
	return version.Parse(parts[1] + parts[2])
}
