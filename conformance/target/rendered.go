package target

import (
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/render"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// A rendering is a whole installation, with the operator's Deployment. Each key takes only its own kinds from that.
var (
	installKinds  = []string{"CustomResourceDefinition", "ConfigMap", "Secret", "StorageClass", "PriorityClass"}
	operatorKinds = []string{
		"Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding",
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	}
)

// rendered reads a kustomization or a chart that the target names at that place.
func (f folder) rendered(source render.Source, at yamlfile.Node, kinds []string) []trace.Object {
	for i, path := range source.Paths {
		if path = f.locate(path, at); path == "" {
			return nil
		}
		var err error
		source.Paths[i], err = filepath.Abs(path)
		at.Check(err)
	}
	name := source.String()
	data, seen := f.seen.Files[name]
	if !seen {
		var err error
		if data, err = source.Render(); err != nil {
			at.Check(err)
			return nil
		}
		f.seen.Files[name] = data
	}
	file, err := yamlfile.Parse(name, data)
	if at.Check(err); err != nil {
		return nil
	}
	var objects []trace.Object
	for _, document := range file.Documents {
		if slices.Contains(kinds, document.Key("kind").Text()) {
			objects = append(objects, objectsOf(document, nil)...)
		}
	}
	if len(file.Documents) > 0 {
		at.Check(file.Documents[0].Err())
	}
	if len(objects) == 0 && at.Sound() {
		at.Errorf("%s renders none of the kinds that this key takes: %v", name, kinds)
	}
	return objects
}
