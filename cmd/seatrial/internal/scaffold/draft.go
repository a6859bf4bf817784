package scaffold

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/render"
)

// Draft is a target in the making. Its paths start from the checkout.
type Draft struct {
	Name, Kind string
	// Checkout is an absolute path.
	Checkout string
	// Build is the folder of the main package; empty if none was found.
	Build, BuildWhy string
	OtherMains      []string
	// Code is what the source of that package says.
	Code gosource.Program
	Process
	// DeployedFile has the operator's Deployment, and Omitted is what was not taken from there.
	DeployedFile string
	Omitted      []string
	// InCluster is the reason for that key; empty if there is none.
	InCluster      string
	RBAC, Webhooks []string
	// WithoutWebhooks is how the operator runs with none; nil if it has no switch for that.
	WithoutWebhooks *Process
	Install         []string
	// Bundled is a file under Install that holds more than CRDs.
	Bundled string
	// Fixtures are the manifests of objects that the operator's own installation makes.
	Fixtures     []byte
	Sample       Sample
	OtherSamples []Sample
	Ready        Readiness
	// Missing lists what the user must still see to.
	Missing []string
	Seen    Seen
}

// Sample is a custom resource, and what was guessed of its fields.
type Sample struct {
	Fields map[string]any
	// File is empty for one that was made from the schema. IsCopy says that the target needs a file of its own for it.
	File   string
	IsCopy bool
	// Lacks are the required fields that it does not have, and Pruned those of its file that the CRD does not.
	Lacks, Pruned         []string
	Replicas, ReplicasWhy string
	// OtherSizes could be the size too, and Pools are the sizes of the other items of the same list.
	OtherSizes, Pools []string
	// Sizes has the value of each field that looks like a size.
	Sizes map[string]int
	// Versions are the fields that could have the version, the likeliest first.
	Versions []string
	// Fixtures are the manifests of the ConfigMaps and Secrets that it names.
	Fixtures []byte
}

// Seen is what only a run can show.
type Seen struct {
	Tried bool
	// OtherSample says that the operator got further with another sample than the plainest.
	OtherSample   bool
	Groups        []contract.Group
	Features      []string
	Upgrade       *contract.Upgrade
	Volumes       *contract.Volumes
	RefusesShrink *contract.Refusal
	// Budget is that of all groups together; zero leaves the default.
	Budget int
	// MinSize and Sizes are what the operator or its webhook allows, beyond what the CRD says.
	MinSize      int
	Sizes        []int
	StatusResync bool
	Members      Members
	// AbsentKinds are other projects' kinds, which the operator watches and nobody installs.
	AbsentKinds []runtimeschema.GroupVersionKind
}

// TurnOffWebhooks reports whether the operator has a switch for that.
func (d *Draft) TurnOffWebhooks() bool {
	if d.WithoutWebhooks == nil {
		return false
	}
	d.Process, d.Webhooks, d.WithoutWebhooks = *d.WithoutWebhooks, nil, nil
	return true
}

// File is one file of a target.
type File struct {
	Path string
	Text []byte
}

const sampleSuffix, fixturesSuffix = "-sample.yaml", "-fixtures.yaml"

func besideTarget(name, suffix string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + suffix
}

//go:embed target.yaml.tmpl
var layout string

// page is a draft as it is written to one place.
type page struct {
	*Draft
	// Root is the way from there to the checkout.
	Root, Resource, FixturesFile string
}

// Files returns the target, as it is to be saved under that name, and then the files that go beside it.
func (d *Draft) Files(name string) ([]File, error) {
	root, err := relative(filepath.Dir(name), d.Checkout)
	if err != nil {
		return nil, err
	}
	p, files := page{Draft: d, Root: root}, []File{{Path: name}}
	add := func(suffix string, text []byte) string {
		files = append(files, File{Path: besideTarget(name, suffix), Text: text})
		return filepath.Base(files[len(files)-1].Path)
	}
	if p.Resource = p.Path(d.Sample.File); d.Sample.IsCopy {
		text, err := yaml.Marshal(d.Sample.Fields)
		if err != nil {
			return nil, err
		}
		p.Resource = add(sampleSuffix, text)
	}
	if fixtures := slices.Concat(d.Fixtures, d.Sample.Fixtures, standIns(d.Seen.AbsentKinds)); len(fixtures) > 0 {
		p.FixturesFile = add(fixturesSuffix, fixtures)
	}
	t, err := template.New("target").Funcs(template.FuncMap{
		"word": word, "words": words, "list": list, "line": func(text string) string { return list([]string{text}) },
		"all": func(clauses []string) string { return strings.ReplaceAll(strings.Join(clauses, " &&\n"), "\n", "\n  ") },
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, p)
	files[0].Text = text.Bytes()
	return files, err
}

// relative is the way from one folder to another. It follows links first, since ".." does.
func relative(from, to string) (string, error) {
	var errs []error
	resolve := func(path string) string {
		path, absErr := filepath.Abs(path)
		path, err := filepath.EvalSymlinks(path)
		errs = append(errs, absErr, err)
		return path
	}
	way, err := filepath.Rel(resolve(from), resolve(to))
	return filepath.ToSlash(way), errors.Join(append(errs, err)...)
}

// Path leads to something in the checkout.
func (p page) Path(name string) string {
	if source, ok := render.Parse(name); ok {
		return source.Tool + ":" + path.Join(p.Root, source.Paths[0])
	}
	return path.Join(p.Root, name)
}

// Local is Path in a form that cannot be taken for a name to look up.
func (p page) Local(name string) string {
	if name = p.Path(name); name == "." || name == ".." || strings.HasPrefix(name, "../") {
		return name
	}
	return "./" + name
}

// Version is for the example of an upgrade.
func (p page) Version() string {
	return cmp.Or(append(slices.Clone(p.Sample.Versions), "spec.image")...)
}

var plain = regexp.MustCompile(`^([a-zA-Z./]|--)[-\w./=]*$`)

// word quotes what YAML would not read back as that string.
func word(text string) string {
	var back any
	if plain.MatchString(text) && yaml.Unmarshal([]byte(text), &back) == nil && back == text {
		return text
	}
	return strconv.Quote(text)
}

func words(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = word(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// list names a few items, on one line.
func list(items []string) string {
	const maxListed = 6
	text := strings.Join(items[:min(maxListed, len(items))], ", ")
	if len(items) > maxListed {
		text += fmt.Sprintf(" and %d more", len(items)-maxListed)
	}
	return strings.Join(strings.Fields(text), " ")
}
