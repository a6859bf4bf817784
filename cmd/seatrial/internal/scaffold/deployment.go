package scaffold

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/render"
)

// deployment is how the project itself runs its operator. The zero value says that nothing was found.
type deployment struct {
	from      document
	namespace string
	pod       corev1.PodSpec
	container corev1.Container
}

var (
	operatorName = regexp.MustCompile(`operator|controller|manager`)
	// helperName matches the other programs that projects ship.
	helperName = regexp.MustCompile(`webhook|cert-|-ui\b|proxy|fake|console|exporter`)
	// wholeInstallation matches the kustomizations that are meant to be applied.
	wholeInstallation = regexp.MustCompile(`(^|/)(default|installation|install)$|^\.$`)
)

// findDeployment prefers a whole installation, whose patches have been applied, to a plain file.
// If there is neither, notes says what could not be rendered.
func (c *checkout) findDeployment() (found deployment, notes []string) {
	try := func(tool string, folders []string) bool {
		for _, folder := range folders {
			source := render.Source{Tool: tool, Paths: []string{folder}}
			if tier(folder) != shipped ||
				tool == render.Kustomize && (!wholeInstallation.MatchString(folder) || !c.isLocal(folder, 0)) {
				continue
			}
			data, err := render.Source{Tool: tool, Paths: []string{filepath.Join(c.dir, folder)}}.Render()
			if err != nil {
				notes = append(notes, folder+" was not read: "+strings.ReplaceAll(err.Error(), c.dir+"/", ""))
				continue
			}
			documents, _ := documentsIn(source.String(), data) // the tool has parsed them
			if found = operatorAmong(documents); found.from.file != "" {
				c.documents = append(c.documents, documents...)
				c.sort()
				return true
			}
		}
		return false
	}
	kustomizations := slices.Clone(c.kustomizations)
	slices.SortStableFunc(kustomizations, func(a, b string) int { return trueFirst(a != ".", b != ".") })
	if try(render.Kustomize, kustomizations) {
		return found, nil
	}
	plain := operatorAmong(c.documents)
	switch isFound := plain.from.file != ""; {
	case (!isFound || tier(plain.from.file) != shipped) && try(render.Helm, c.charts):
		return found, nil
	case isFound:
		return plain, nil
	}
	return plain, notes
}

// isLocal reports whether a kustomization can be rendered with no download.
func (c *checkout) isLocal(folder string, depth int) bool {
	const maxDepth = 10
	var k struct{ Resources, Bases, Components []string }
	_ = yaml.Unmarshal(slices.Concat(c.read(path.Join(folder, "kustomization.yaml")),
		c.read(path.Join(folder, "kustomization.yml"))), &k) // kustomize itself reports a bad file
	return depth < maxDepth &&
		!slices.ContainsFunc(slices.Concat(k.Resources, k.Bases, k.Components), func(r string) bool {
			return remote.MatchString(r) || !isManifest(r) && !c.isLocal(path.Join(folder, r), depth+1)
		})
}

var remote = regexp.MustCompile(`://|^git@|^\w[-\w]*\.\w+/`)

func operatorAmong(documents []document) deployment {
	var all []deployment
	for _, d := range documents {
		var object appsv1.Deployment
		// A kustomize patch has no selector.
		if d.Kind != "Deployment" || tier(d.file) == incidental || !decode(d.json, &object) || object.Spec.Selector == nil {
			continue
		}
		pod := object.Spec.Template.Spec
		i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return !helperName.MatchString(c.Name) })
		if i < 0 || helperName.MatchString(d.name) {
			continue
		}
		if operatorName.MatchString(d.name+" "+pod.Containers[i].Name) || tier(d.file) == rendered {
			all = append(all, deployment{from: d, namespace: object.Namespace, pod: pod, container: pod.Containers[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b deployment) int {
		rank := func(d deployment) int {
			return slices.IndexFunc([]string{"operator", "controller-manager", "controller", "manager", ""},
				func(suffix string) bool { return strings.HasSuffix(d.from.name, suffix) })
		}
		return cmp.Or(tier(a.from.file)-tier(b.from.file), rank(a)-rank(b),
			trueFirst(a.pod.ServiceAccountName != "", b.pod.ServiceAccountName != ""))
	})
	if len(all) == 0 {
		return deployment{}
	}
	return all[0]
}

// beside returns the objects of those kinds that are installed with the Deployment.
func (c *checkout) beside(d deployment, kinds ...string) []document {
	return slices.DeleteFunc(slices.Clone(c.documents), func(other document) bool {
		together := other.file == d.from.file ||
			tier(d.from.file) != rendered && path.Dir(other.file) == path.Dir(d.from.file)
		return d.from.file == "" || !together || !slices.Contains(kinds, other.Kind)
	})
}

// isMounted reports whether a path is in one of the container's volumes, which a run does not have.
func (d deployment) isMounted(name string) bool {
	return slices.ContainsFunc(d.container.VolumeMounts, func(m corev1.VolumeMount) bool {
		return strings.HasPrefix(name+"/", strings.TrimSuffix(m.MountPath, "/")+"/")
	})
}
