package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// versionNames has the likeliest first.
var versionNames = []string{
	"image", "imagename", "dockerimage", "serverimage", "version", "serverversion", "clusterversion", "tag",
}

// versionsIn returns the paths of the fields that could hold the members' version, the likeliest first.
func versionsIn(fields []field, sizePath string) (paths []string) {
	// The tag of one part of a cluster leaves the other parts on the old version.
	isOfOnePart := func(f field) bool {
		sizes := sizesIn(fields)
		return len(sizes) > 1 && slices.ContainsFunc(sizes, func(size field) bool {
			return size.depth > 1 && f.isBeside(size.path)
		})
	}
	versions := slices.DeleteFunc(named(fields, "string", versionNames), func(f field) bool {
		switch {
		case accessory.MatchString(f.path):
			return true
		case f.name == "tag":
			return !strings.HasSuffix(strings.ToLower(f.path), "image.tag") || isOfOnePart(f)
		}
		return f.depth > 1 && (!f.inSample || f.depth > 2)
	})
	isOfMembers := func(f field) bool { return f.depth == 1 || f.isBeside(sizePath) }
	slices.SortStableFunc(versions, func(a, b field) int {
		return cmp.Or(trueFirst(isOfMembers(a), isOfMembers(b)), trueFirst(a.inSample, b.inSample))
	})
	for _, f := range versions {
		paths = append(paths, f.path)
	}
	return paths
}

// isBeside reports whether the field lies within the part of the spec that holds another.
func (f field) isBeside(other string) bool {
	return strings.HasPrefix(f.path, strings.TrimSuffix(other, path.Ext(other))+".")
}
