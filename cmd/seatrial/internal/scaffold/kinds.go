package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/internal/suggest"
)

// definition is a CRD, and where it is.
type definition struct {
	apiextensionsv1.CustomResourceDefinition
	from document
}

// definitions returns each CRD once, from the likeliest of the files that hold it.
func (c *checkout) definitions() []definition {
	var all []definition
	// A file with nothing but CRDs is taken before a whole installation.
	for _, pure := range []bool{true, false} {
		for _, d := range c.documents {
			found := definition{from: d}
			if d.Kind != "CustomResourceDefinition" || d.APIVersion != "apiextensions.k8s.io/v1" || d.amongItsKind() != pure {
				continue
			}
			if err := json.Unmarshal(d.json, &found.CustomResourceDefinition); err != nil {
				c.unreadable = append(c.unreadable, fmt.Errorf("%s: %w", d.file, err))
				continue
			}
			// A kustomize patch has no kind, and examples may bring other projects' CRDs.
			if found.Spec.Names.Kind != "" && (len(all) == 0 || d.file == all[0].from.file || pure && !isAside(d.file)) &&
				!slices.ContainsFunc(all, func(known definition) bool { return known.Name == found.Name }) {
				all = append(all, found)
			}
		}
	}
	return all
}

// install names the files of the definitions, or their folder where it holds no other manifest.
func (c *checkout) install(definitions []definition) []string {
	var files, paths []string
	for _, d := range definitions {
		files = append(files, d.from.file)
	}
	for _, file := range files {
		entries, err := fs.ReadDir(c.files, path.Dir(file))
		if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			return isManifest(e.Name()) && !slices.Contains(files, path.Join(path.Dir(file), e.Name()))
		}) && path.Dir(file) != "." {
			file = path.Dir(file)
		}
		paths = append(paths, file)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// subject is a kind that could be tested.
type subject struct {
	definition
	version apiextensionsv1.CustomResourceDefinitionVersion
	sample  sample
	size    size
	// samples is how many the checkout has.
	samples int
}

func (s subject) schema() schema { return schemaOf(s.version) }

// subjects returns the kinds that have a size, the likeliest first; with a kind given, only that one.
func (c *checkout) subjects(definitions []definition, kind string) ([]subject, error) {
	var (
		all   []subject
		kinds []string
	)
	for _, d := range definitions {
		if d.Spec.Scope == apiextensionsv1.ClusterScoped {
			continue
		}
		kinds = append(kinds, d.Spec.Names.Kind)
		if s, ok := c.subject(d); ok && (kind == "" || kind == d.Spec.Names.Kind) {
			all = append(all, s)
		}
	}
	switch {
	case len(kinds) == 0:
		return nil, errors.New("all its CRDs are cluster-wide, and only a namespaced resource can be tested")
	case kind != "" && !slices.Contains(kinds, kind):
		return nil, fmt.Errorf("--kind: %w", suggest.Unknown("namespaced kind", kind, kinds))
	case len(all) == 0:
		return nil, fmt.Errorf("no size was found in %s: there is no scale subresource, and no integer with a name such as replicas, size or members; "+
			"write the target by hand, as docs/targets.md shows", cmp.Or(kind, list(kinds)))
	}
	project := c.read("PROJECT")
	listed := func(s subject) bool {
		return regexp.MustCompile(`(?m)\bkind: ` + regexp.QuoteMeta(s.Spec.Names.Kind) + `\s*$`).Match(project)
	}
	slices.SortStableFunc(all, func(a, b subject) int {
		return cmp.Or(trueFirst(!a.size.doubtful, !b.size.doubtful), trueFirst(listed(a), listed(b)), b.samples-a.samples,
			trueFirst(a.size.declared, b.size.declared))
	})
	return all, nil
}

// subject takes the best of a kind's samples that has room for a size, or else makes one.
func (c *checkout) subject(d definition) (subject, bool) {
	var found []subject
	samples := 0
	add := func(version apiextensionsv1.CustomResourceDefinitionVersion, sample sample) {
		if size, ok := findSize(version, sample.fields); ok {
			found = append(found, subject{definition: d, version: version, sample: sample, size: size})
		}
	}
	for _, doc := range c.documents {
		for _, version := range d.Spec.Versions {
			if !version.Served || doc.APIVersion != d.Spec.Group+"/"+version.Name || doc.Kind != d.Spec.Names.Kind {
				continue
			}
			if s, ok := readSample(doc, schemaOf(version)); ok {
				samples++
				add(version, s)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b subject) int {
		return cmp.Or(
			trueFirst(!a.size.doubtful, !b.size.doubtful), trueFirst(len(a.sample.lacks) == 0, len(b.sample.lacks) == 0),
			trueFirst(a.version.Storage, b.version.Storage), rank(a.sample.file)-rank(b.sample.file),
			trueFirst(a.sample.alone, b.sample.alone), a.sample.length-b.sample.length,
		)
	})
	for _, version := range d.Spec.Versions {
		if version.Storage && version.Served {
			add(version, makeSample(d, version))
		}
	}
	if len(found) == 0 {
		return subject{}, false
	}
	found[0].samples = samples
	return found[0], true
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
