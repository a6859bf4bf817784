// Package scaffold guesses a first target file from an operator's checkout.
// It only reads files: it builds and runs nothing.
package scaffold

import (
	"bytes"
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

	"sigs.k8s.io/yaml"
)

// Draft is what was guessed. Its paths start from the target file's folder.
type Draft struct {
	Name, Kind string
	// OtherKinds have a size too.
	OtherKinds []string
	// Build is the folder of the main package; empty if none was found.
	Build      string
	OtherMains []string
	Args       []string
	Env        map[string]string
	InCluster  bool
	// Dir is the checkout.
	Dir          string
	Deployed     []string
	DeployedFile string
	RBAC         []string
	Install      []string
	// Bundled is a file under Install that holds more than CRDs.
	Bundled  string
	Resource string
	// Sample, if set, is to be written to Resource. SampleFrom is the file that it was cut from; empty if it was made up.
	Sample     []byte
	SampleFrom string
	Lacks      []string
	Replicas   string
	// ReplicasWhy and ReadyWhy say what the guess rests on.
	ReplicasWhy, ReadyWhy string
	OtherSizes            []string
	Ready                 []string
	Version               string
}

// Guess reads a checkout, for a target that is to be saved as file. With no kind given it takes the likeliest.
func Guess(dir, file, kind string) (*Draft, error) {
	c, err := survey(dir)
	if err != nil {
		return nil, err
	}
	definitions := c.definitions()
	if len(definitions) == 0 {
		err := errors.New(`it holds no CustomResourceDefinition of apiextensions.k8s.io/v1 in plain YAML; in a kubebuilder project, "make manifests" writes them`)
		return nil, errors.Join(err, errors.Join(c.unreadable...))
	}
	subjects, err := c.subjects(definitions, kind)
	if err != nil {
		return nil, err
	}
	root, err := relative(filepath.Dir(file), dir)
	if err != nil {
		return nil, err
	}
	s := subjects[0]
	d := &Draft{Name: strings.ToLower(s.Spec.Names.Kind), Kind: s.Spec.Names.Kind, Dir: root}
	for _, other := range subjects[1:] {
		if !other.size.doubtful {
			d.OtherKinds = append(d.OtherKinds, other.Spec.Names.Kind)
		}
	}
	d.Install, d.RBAC = d.paths(c.install(definitions)), d.paths(c.roles(s))
	if from := definitions[0].from; !from.amongItsKind() {
		d.Bundled = from.file
	}
	d.describeProgram(c)
	d.describeSize(s)
	d.Ready, d.ReadyWhy = c.guessReady(s)
	return d, d.describeSample(s.sample, file)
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

func (d *Draft) paths(inCheckout []string) []string {
	var paths []string
	for _, name := range inCheckout {
		paths = append(paths, path.Join(d.Dir, name))
	}
	return paths
}

func (d *Draft) describeProgram(c *checkout) {
	d.Env = c.environment()
	d.InCluster = c.mentions("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	d.Deployed, d.DeployedFile = c.deployed()
	// A first word that is no flag is a subcommand.
	if len(d.Deployed) > 0 && plain.MatchString(d.Deployed[0]) && d.Deployed[0][0] != '-' &&
		!strings.Contains(d.Deployed[0], "/") {
		d.Args = append(d.Args, d.Deployed[0])
	}
	if mains := c.mainPackages(); len(mains) > 0 {
		d.Build, d.OtherMains = d.local(mains[0]), mains[1:]
		d.Args = append(d.Args, c.arguments(mains[0])...)
	}
}

// Command is for a checkout with no main package.
func (d *Draft) Command() []string { return append([]string{d.local("bin/manager")}, d.Args...) }

// local returns the path of something in the checkout, in a form that cannot be taken for a name to look up.
func (d *Draft) local(name string) string {
	name = path.Join(d.Dir, name)
	if name == "." || name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) {
		return name
	}
	return "./" + name
}

func (d *Draft) describeSize(s subject) {
	d.Replicas, d.OtherSizes, d.ReplicasWhy = s.size.path, s.size.others, "Guessed from its name"
	if s.size.declared {
		d.ReplicasWhy = "Found in the CRD's scale subresource"
	} else if s.size.doubtful {
		d.ReplicasWhy = "Guessed, since it is the only integer in the spec"
	}
	fields := slices.DeleteFunc(specFields(s.version, s.sample.fields), func(f field) bool { return f.depth > 1 })
	if paths := named(fields, "string", []string{"image", "version", "serverimage", "serverversion"}); len(paths) > 0 {
		d.Version = paths[0]
	}
}

func (d *Draft) describeSample(s sample, file string) (err error) {
	d.Resource, d.Lacks = path.Join(d.Dir, s.file), s.lacks
	if !s.alone {
		d.Resource, d.SampleFrom = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))+"-sample.yaml", s.file
		d.Sample, err = yaml.Marshal(s.fields)
	}
	return err
}

//go:embed target.yaml.tmpl
var layout string

var plain = regexp.MustCompile(`^([a-zA-Z./]|--)[-\w./=]*$`)

// Target is the text of the target file.
func (d *Draft) Target() ([]byte, error) {
	t, err := template.New("target").Funcs(template.FuncMap{
		"word": word,
		"list": list,
		"words": func(items []string) string {
			words := make([]string, len(items))
			for i, item := range items {
				words[i] = word(item)
			}
			return "[" + strings.Join(words, ", ") + "]"
		},
		"all": func(clauses []string) string { return strings.ReplaceAll(strings.Join(clauses, " &&\n"), "\n", "\n  ") },
	}).Parse(layout)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, d)
	return text.Bytes(), err
}

// word quotes what YAML would not read back as that string.
func word(text string) string {
	var back any
	if plain.MatchString(text) && yaml.Unmarshal([]byte(text), &back) == nil && back == text {
		return text
	}
	return strconv.Quote(text)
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
