// Package imageref tells whether a container image is of a version that a user has named.
package imageref

import (
	"regexp"
	"strings"
)

// reference is an image's parts, as in repository:tag@digest.
type reference struct{ repository, tag, digest string }

func parse(image string) (r reference) {
	r.repository, r.digest, _ = strings.Cut(image, "@")
	// A colon before the last slash belongs to a registry's port.
	if colon := strings.LastIndex(r.repository, ":"); colon > strings.LastIndex(r.repository, "/") {
		r.repository, r.tag = r.repository[:colon], r.repository[colon+1:]
	}
	return r
}

// HasVersion reports whether an image is of that version. The version is a tag, or a whole image before which
// an operator may put a registry. Either may have a digest, and a digest may also stand alone.
func HasVersion(image, version string) bool {
	have, want := parse(image), parse(version)
	switch {
	case version == "" || want.digest != "" && want.digest != have.digest:
		return false
	case version == have.digest || version == "@"+have.digest:
		return true
	case have.tag == want.tag && strings.HasSuffix("/"+have.repository, "/"+want.repository):
		return true
	}
	return want.tag == "" && tagHas(have.tag, want.repository)
}

// Overlaps reports whether an image of the other version could be taken for one of this version.
func Overlaps(version, other string) bool {
	return HasVersion(other, version) || HasVersion("image:"+other, version)
}

var (
	// variant is what may follow a version without making it another one: "-alpine" or ".Final", but not ".3" or "0".
	variant = regexp.MustCompile(`^($|[-_]|\.?[a-zA-Z])`)
	// label is what may precede a version: "v", "ubi-" or "0.40-kafka-".
	label = regexp.MustCompile(`^(.*[a-zA-Z]\d*[-_])?v?$`)
)

// tagHas reports whether a tag is the version, perhaps with what operators put around one.
func tagHas(tag, version string) bool {
	if len(version) > 1 && version[0] == 'v' && isDigit(version[1]) {
		version = version[1:]
	}
	before, after, found := strings.Cut(tag, version)
	switch {
	case !found || version == "":
		return false
	case strings.Trim(version, "0123456789") == "" && before != "" && before != "v":
		return false // a plain number inside a tag is more likely a build, or the release of a base image
	case !isDigit(version[len(version)-1]) && after != "" && !strings.ContainsAny(after[:1], "-_."):
		return false // the word goes on
	}
	return label.MatchString(before) && variant.MatchString(after)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
