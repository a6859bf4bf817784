package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/internal/render"
	"github.com/seatrial/seatrial/internal/suggest"
)

// definition is a CRD, and where it is.
type definition struct {
	apiextensionsv1.CustomResourceDefinition
	from document
}

// definitions returns each CRD once. Those of one folder stay together, since two folders may be of two releases.
func (c *checkout) definitions() []definition {
	documents := slices.DeleteFunc(slices.Clone(c.documents), func(d document) bool {
		// A kustomize patch has no names.
		return d.Kind != "CustomResourceDefinition" || d.APIVersion != "apiextensions.k8s.io/v1" ||
			!bytes.Contains(d.json, []byte(`"names":`))
	})
	inFolder := map[string]map[string]bool{}
	for _, d := range documents {
		if inFolder[path.Dir(d.file)] == nil {
			inFolder[path.Dir(d.file)] = map[string]bool{}
		}
		inFolder[path.Dir(d.file)][d.name] = true
	}
	// A file with nothing but CRDs is taken before a whole installation.
	slices.SortStableFunc(documents, func(a, b document) int {
		here, there := path.Dir(a.file), path.Dir(b.file)
		return cmp.Or(trueFirst(a.amongItsKind(), b.amongItsKind()), tier(a.file)-tier(b.file),
			trueFirst(rank(a.file) == 0, rank(b.file) == 0), len(inFolder[there])-len(inFolder[here]),
			rank(a.file)-rank(b.file), len(here)-len(there), cmp.Compare(here, there))
	})
	var all []definition
	isKnown := func(name string) bool {
		return slices.ContainsFunc(all, func(known definition) bool { return known.Name == name })
	}
	passedOver := map[string]bool{}
	for _, d := range documents {
		folder := path.Dir(d.file)
		if _, decided := passedOver[folder]; !decided {
			// Examples and tests may bring other projects' CRDs, and a folder that repeats one is a copy.
			passedOver[folder] = len(all) > 0 && (tier(d.file) != shipped || !d.amongItsKind() ||
				slices.ContainsFunc(slices.Collect(maps.Keys(inFolder[folder])), isKnown))
		}
		if passedOver[folder] || isKnown(d.name) {
			continue
		}
		found := definition{from: d}
		if err := json.Unmarshal(d.json, &found.CustomResourceDefinition); err != nil {
			c.unreadable = append(c.unreadable, fmt.Errorf("%s: %w", d.file, err))
			continue
		}
		all = append(all, found)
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

// isPatched reports whether kustomize installs the subject's CRD with another schema than its plain file has.
func (c *checkout) isPatched(s subject, d deployment) bool {
	source, _ := render.Parse(d.from.file)
	return source.Tool == render.Kustomize &&
		slices.ContainsFunc(c.beside(d, "CustomResourceDefinition"), func(doc document) bool {
			var installed apiextensionsv1.CustomResourceDefinition
			return doc.name == s.Name && decode(doc.json, &installed) &&
				slices.ContainsFunc(installed.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
					return v.Name == s.version.Name && !reflect.DeepEqual(v.Schema, s.version.Schema)
				})
		})
}

// subject is a kind that could be tested, with one of its samples.
type subject struct {
	definition
	version apiextensionsv1.CustomResourceDefinitionVersion
	sample  sample
	size    size
}

func (s subject) schema() schema { return schemaOf(s.version) }

func (s subject) qualifiedKind() string { return s.Spec.Names.Kind + "." + s.Spec.Group }

var deprecation = regexp.MustCompile(`(?i)\bdeprecated\b`)

func (s subject) isDeprecated() bool {
	return s.version.Deprecated || deprecation.MatchString(s.schema().Description)
}

// Choice is a kind that could be tested.
type Choice struct{ Kind, Size string }

// SeveralKindsError says that the user must choose.
type SeveralKindsError struct{ Choices []Choice }

func (e *SeveralKindsError) Error() string {
	text := "several kinds could be tested; choose one:"
	for _, choice := range e.Choices {
		text += fmt.Sprintf("\n  --kind %s  (its size is %s)", choice.Kind, choice.Size)
	}
	return text
}

// choose returns the one kind that fits, once for each of its samples, the best first.
func (c *checkout) choose(definitions []definition, kind string) ([]subject, error) {
	var (
		all   [][]subject
		kinds []string
	)
	for _, d := range definitions {
		if d.Spec.Scope == apiextensionsv1.ClusterScoped {
			continue
		}
		kinds = append(kinds, d.Spec.Names.Kind)
		isNamed := strings.EqualFold(kind, d.Spec.Names.Kind) || strings.EqualFold(kind, d.Spec.Names.Kind+"."+d.Spec.Group)
		if isNamed {
			kinds = append(kinds, kind)
		}
		if kind == "" || isNamed {
			if found := c.subjects(d); len(found) > 0 {
				all = append(all, found)
			}
		}
	}
	switch {
	case len(kinds) == 0:
		return nil, errors.New("all its CRDs are cluster-wide, and only a namespaced resource can be tested")
	case kind != "" && !slices.Contains(kinds, kind):
		return nil, fmt.Errorf("--kind: %w", suggest.Unknown("namespaced kind", kind, kinds))
	case len(all) == 0:
		return nil, fmt.Errorf("no size was found in %s: there is no scale subresource, and no integer with a name such as "+
			"replicas, size or members; write the target by hand, as docs/reference/targets.md shows",
			cmp.Or(kind, list(kinds)))
	}
	for _, wanted := range []func(subject) bool{
		func(s subject) bool { return !s.size.doubtful },
		func(s subject) bool { return !s.isDeprecated() && !c.code.Deprecates(s.Spec.Group) },
		func(s subject) bool { return s.sample.file != "" },
	} {
		if kept := slices.DeleteFunc(slices.Clone(all), func(s []subject) bool { return !wanted(s[0]) }); len(kept) > 0 {
			all = kept
		}
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return nil, severalKinds(all)
}

func severalKinds(all [][]subject) error {
	slices.SortStableFunc(all, func(a, b []subject) int { return len(b) - len(a) })
	err, groups := &SeveralKindsError{}, map[string]int{}
	for _, s := range all {
		groups[s[0].Spec.Names.Kind]++
	}
	for _, s := range all {
		choice := Choice{Kind: s[0].Spec.Names.Kind, Size: s[0].size.path}
		if groups[choice.Kind] > 1 {
			choice.Kind = s[0].qualifiedKind()
		}
		err.Choices = append(err.Choices, choice)
	}
	return err
}

// special matches the name of a sample that needs more than the operator, or that keeps no data.
var special = regexp.MustCompile(
	`(?i)(standby|restore|recover|clone|backup|external|existing|lowest|dual-stack|emptydir|ephemeral|tls)[^/]*$`)

// subjects has a kind's samples that have room for a size, the best first, and then one made from the schema.
func (c *checkout) subjects(d definition) []subject {
	var found []subject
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
				add(version, s)
			}
		}
	}
	isVariant := func(s subject) bool {
		return slices.ContainsFunc(found, func(base subject) bool { return s.sample.isVariantOf(base.sample) })
	}
	slices.SortStableFunc(found, func(a, b subject) int {
		return cmp.Or(
			trueFirst(!a.size.doubtful, !b.size.doubtful), trueFirst(len(a.sample.lacks) == 0, len(b.sample.lacks) == 0),
			trueFirst(!a.version.Deprecated, !b.version.Deprecated), trueFirst(a.version.Storage, b.version.Storage),
			trueFirst(tier(a.sample.file) != incidental, tier(b.sample.file) != incidental),
			trueFirst(!special.MatchString(a.sample.file), !special.MatchString(b.sample.file)),
			trueFirst(len(a.sample.pruned) == 0, len(b.sample.pruned) == 0),
			trueFirst(a.size.inSample, b.size.inSample), len(a.size.siblings)-len(b.size.siblings),
			trueFirst(a.sample.alone, b.sample.alone), rank(a.sample.file)-rank(b.sample.file),
			trueFirst(!a.sample.refers, !b.sample.refers), trueFirst(a.sample.hasVolumes, b.sample.hasVolumes),
			trueFirst(!isVariant(a), !isVariant(b)), a.sample.length-b.sample.length,
		)
	})
	for _, version := range d.Spec.Versions {
		if version.Storage && version.Served {
			add(version, makeSample(d, version))
		}
	}
	return found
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
