package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// review compares a target that has loaded with its CRD's rules and its operator's source.
type review struct {
	target *target.Target
	root   yamlfile.Node
	// tree is nil if the target does not name the operator's source.
	tree   *gosource.Tree
	doubts []Doubt
}

// Doubt is something that is likely, but not sure, to be wrong.
type Doubt struct {
	Line    int
	Message string
}

// Review records in root what cannot work, and returns what probably does not.
func Review(t *target.Target, root yamlfile.Node) []Doubt {
	r := &review{target: t, root: root}
	code := r.program()
	if s, ok := r.subject(); ok {
		r.checkSample(s)
		r.checkReady(s, code)
	}
	return r.doubts
}

func (r *review) doubt(at yamlfile.Node, format string, args ...any) {
	r.doubts = append(r.doubts, Doubt{at.Line(), fmt.Sprintf(format, args...)})
}

// program checks how the operator is started. It returns nil if the target does not name its source.
func (r *review) program() *gosource.Program {
	o, at := r.target.Operator, r.root.Key("operator")
	tree, dir := moduleOf(o.Build)
	if r.tree = tree; tree == nil || !tree.HasPackage(dir) {
		return nil
	}
	if tree.MainFile(dir) == "" {
		at.Key("build").Errorf("this package has no function main, or an empty one; the module's programs are: %s",
			list(tree.Mains()))
		return nil
	}
	code, p := tree.Program(dir), Process{Args: o.Args}
	if missing := code.MissingVariables(o.Env); len(missing) > 0 {
		r.doubt(at.Key("env"), "the code requires %s, which operator.env does not set", strings.Join(missing, ", "))
	}
	for _, name := range []string{"operator", "controller", "manager"} {
		if p.Subcommand() == "" && code.HasCommand(name) && len(code.Flags("")) == 0 {
			r.doubt(at.Key("args"), "the program has the subcommand %s, and args names none", name)
		}
	}
	for i, arg := range o.Args {
		// A library may define a flag too, so only one that belongs to a neighbour is doubted.
		name := FlagName(arg)
		if name == "" || code.Defines(name) || name == "kubeconfig" {
			continue
		}
		mains := tree.Mains()
		if j := slices.IndexFunc(mains, func(other string) bool { return tree.Program(other).Defines(name) }); j >= 0 {
			r.doubt(at.Key("args").Item(i), "--%s is a flag of the program in %s, and this one's code lacks it", name, mains[j])
		}
	}
	return code
}

// moduleOf returns the module that a package is in, and the package's folder there; nil if there is none.
func moduleOf(build string) (tree *gosource.Tree, dir string) {
	if filepath.Ext(build) == ".go" {
		build = filepath.Dir(build)
	}
	for root := build; filepath.IsAbs(root) && root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			dir, _ = filepath.Rel(root, build) // both are absolute
			return gosource.Open(os.DirFS(root)), filepath.ToSlash(dir)
		}
	}
	return nil, ""
}

func (r *review) subject() (s subject, ok bool) {
	resource := r.target.Manifests.Resource
	kind := kube.KindOf(resource)
	for _, obj := range r.target.Manifests.ClusterWide {
		if !strings.HasSuffix(obj.GetName(), "."+kind.Group) || !convert(obj, &s.CustomResourceDefinition) ||
			s.Spec.Names.Kind != kind.Kind {
			s = subject{}
			continue
		}
		i := slices.IndexFunc(s.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Name == kind.Version
		})
		if i >= 0 {
			s.version = s.Spec.Versions[i]
			return s, convert(resource, &s.sample.fields)
		}
	}
	return s, false
}

var unfilled = regexp.MustCompile(`^\$\{\w+\}$`)

func (r *review) checkSample(s subject) {
	at := r.root.Key("resource")
	if s.isDeprecated() || r.tree != nil && r.tree.Deprecates(s.Spec.Group) {
		r.doubt(at, "the API %s/%s is deprecated", s.Spec.Group, s.version.Name)
	}
	spec, _ := s.sample.fields["spec"].(map[string]any)
	for _, name := range lacking(spec, s.schema()) {
		// A webhook may fill it in, and scenarios set the size.
		if len(r.target.Operator.Webhooks) == 0 && name != r.target.Replicas {
			at.Errorf("the sample lacks %s, which the CRD requires", name)
		}
	}
	for name, value := range spec {
		if text, _ := value.(string); unfilled.MatchString(text) && text != ownNamespace {
			at.Errorf("the sample is a template: spec.%s is %s, and a run replaces only %s there", name, text, ownNamespace)
		}
	}
	if best, ok := findSize(s.version, s.sample.fields); ok && !best.doubtful && best.path != r.target.Replicas &&
		(accessory.MatchString(r.target.Replicas) || strings.HasSuffix(r.target.Replicas, ".shards")) {
		r.doubt(r.root.Key("replicas"), "%s may not count the members; %s is likelier", r.target.Replicas, best.path)
	}
}

// comparison matches a test of a field of the status, or of a condition's type, against a text.
var comparison = regexp.MustCompile(`(?:\bresource\.status\.(\w+)|\b\w+\.(type)) *== *["']([^"'\\]+)["']`)

func (r *review) checkReady(s subject, code *gosource.Program) {
	status, at := s.schema().Properties["status"].Properties, r.root.Key("ready")
	for _, match := range comparison.FindAllStringSubmatch(r.target.Ready, -1) {
		field, value := status[match[1]], match[3]
		if match[2] != "" {
			field = itemOf(status["conditions"]).Properties["type"]
		}
		switch allowed := enumOf(field); {
		case allowed != nil && !slices.Contains(allowed, value):
			at.Errorf("the CRD does not allow %q there, only %s", value, list(allowed))
		case allowed == nil && code != nil && !code.Mentions(value):
			r.doubt(at, "the operator's code never names %q, so this may never hold", value)
		}
	}
}
