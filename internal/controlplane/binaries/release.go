package binaries

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/patchlevel"
)

// DefaultKubernetes is the version that is fetched when none is asked for.
const DefaultKubernetes = kube.DefaultVersion

// The minor versions whose behaviour the simulation knows.
const (
	oldestMinor = 32
	newestMinor = 37
)

var releasePattern = regexp.MustCompile(`^v?(1\.([1-9]\d*))(\.(?:0|[1-9]\d*))?$`)

// release is a wanted version: a series such as "1.34", and perhaps a patch such as ".3".
type release struct {
	series, patch string
	// controllers says that kube-controller-manager is wanted too.
	controllers bool
}

func parseRelease(text string) (release, error) {
	if match := releasePattern.FindStringSubmatch(text); match != nil {
		if minor, err := strconv.Atoi(match[2]); err == nil && minor >= oldestMinor && minor <= newestMinor {
			return release{series: match[1], patch: match[3]}, nil
		}
	}
	return release{}, fmt.Errorf("unknown Kubernetes version %q; give 1.%d to 1.%d, as in %s or %[4]s.3",
		text, oldestMinor, newestMinor, DefaultKubernetes)
}

func (r release) String() string { return r.series + r.patch }

// pinned adds the patch that the series stands for on every cluster, if it stands for one.
func (r release) pinned() release {
	r.patch = strings.TrimPrefix(patchlevel.Pin(r.String()), r.series)
	return r
}

func (r release) programs() string {
	if r.controllers {
		return Etcd + ", " + APIServer + " and " + ControllerManager
	}
	return Etcd + " and " + APIServer
}

// suppliedBy reports whether dir holds every program that is wanted.
func (r release) suppliedBy(dir string) bool {
	return complete(dir) == nil && (!r.controllers || executable(dir, ControllerManager) == nil)
}

// matches reports whether a full version will do. A pre-release never does.
func (r release) matches(version string) bool {
	have, err := parseRelease(version)
	return err == nil && have.series == r.series && have.patch != "" && (r.patch == "" || r.patch == have.patch)
}
