package scaffold

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
	"github.com/seatrial/seatrial/internal/render"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// checkout is the files of an operator's repository that can say something about it.
// Paths have slashes, and start at its root.
type checkout struct {
	// documents has the likeliest places first.
	documents []document
	dir       string
	files     fs.FS
	code      *gosource.Tree
	// dockerfiles, kustomizations and charts have the files or folders of each, the likeliest first.
	dockerfiles, kustomizations, charts []string
	// unreadable has the reason for each file that seems to hold a CRD, and was passed over.
	unreadable []error
}

// document is one Kubernetes object in a file.
type document struct {
	metav1.TypeMeta
	// file may be a source that was rendered.
	file   string
	json   []byte
	name   string
	labels map[string]string
	// kinds lists the kinds of all the objects in the same file.
	kinds []string
}

// amongItsKind reports whether the file holds no other kinds, so that naming the file installs nothing unrelated.
func (d document) amongItsKind() bool {
	return !slices.ContainsFunc(d.kinds, func(kind string) bool { return kind != d.Kind })
}

func survey(dir string) (*checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &checkout{dir: dir, files: os.DirFS(dir)}
	err = fs.WalkDir(c.files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case name == ".":
			return err
		case err != nil:
			// What cannot be read gives no hint.
		case entry.IsDir() && (gosource.IsForeign(base) || archive.MatchString(base)):
			return fs.SkipDir
		case strings.HasPrefix(base, "kustomization."):
			c.kustomizations = append(c.kustomizations, path.Dir(name))
		case base == "Chart.yaml":
			c.charts = append(c.charts, path.Dir(name))
		case dockerfile.MatchString(base):
			c.dockerfiles = append(c.dockerfiles, name)
		case isManifest(name):
			c.add(name, c.read(name))
		}
		return nil
	})
	c.code = gosource.Open(c.files)
	c.sort()
	for _, names := range [][]string{c.dockerfiles, c.kustomizations, c.charts} {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(tier(a)-tier(b), len(a)-len(b)) })
	}
	return c, err
}

var (
	// archive matches the folders that keep the manifests of earlier releases.
	archive    = regexp.MustCompile(`^(releases?|v?\d+\.\d+[-.\w]*|versioned_docs|archived?)$`)
	dockerfile = regexp.MustCompile(`(^|\.)(Docker|Container)file($|[-._])`)
)

func (c *checkout) add(name string, data []byte) {
	documents, err := documentsIn(name, data)
	c.documents = append(c.documents, documents...)
	if err != nil && bytes.Contains(data, []byte("kind: CustomResourceDefinition")) {
		c.unreadable = append(c.unreadable, fmt.Errorf("%s: %w", name, err))
	}
}

func (c *checkout) sort() {
	slices.SortStableFunc(c.documents, func(a, b document) int {
		return cmp.Or(tier(a.file)-tier(b.file), rank(a.file)-rank(b.file), len(a.kinds)-len(b.kinds),
			len(a.file)-len(b.file))
	})
}

func (c *checkout) read(name string) []byte {
	if info, err := fs.Stat(c.files, name); err != nil || !info.Mode().IsRegular() || info.Size() > yamlfile.MaxManifest {
		return nil
	}
	data, _ := fs.ReadFile(c.files, name)
	return data
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) &&
		!strings.HasPrefix(path.Base(name), "kustomiz")
}

// documentsIn refuses a file that is not plain YAML throughout, such as a Helm template.
func documentsIn(name string, data []byte) ([]document, error) {
	if !bytes.Contains(data, []byte("apiVersion")) || bytes.HasPrefix(data, []byte(stamp)) {
		return nil, nil
	}
	var (
		documents []document
		kinds     []string
	)
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		d := document{file: name}
		if err == nil {
			d.json, err = yaml.YAMLToJSON(text)
		}
		if err != nil {
			return nil, err
		}
		if head := new(metav1.PartialObjectMetadata); decode(d.json, head) && head.Kind != "" {
			d.TypeMeta, d.name, d.labels = head.TypeMeta, head.Name, head.Labels
			documents, kinds = append(documents, d), append(kinds, d.Kind)
		}
	}
	for i := range documents {
		documents[i].kinds = kinds
	}
	return documents, nil
}

// rank puts kubebuilder's places before others, and those before copies that are made for packaging.
func rank(name string) int {
	places := []string{"config/crd/bases/", "config/samples/", "config/", "api/", "apis/", "pkg/", "example", "deploy/",
		"manifests/"}
	for i, place := range places {
		if strings.Contains("/"+name, "/"+place) {
			return i
		}
	}
	return len(places)
}

// The tiers of files, by how much they say of the operator as it is shipped.
const (
	shipped = iota
	explanatory
	rendered
	incidental
)

func tier(name string) int {
	if _, is := render.Parse(name); is {
		return rendered
	}
	level := shipped
	for folder := range strings.SplitSeq(name, "/") {
		switch folder {
		case "test", "tests", "e2e", "e2e-tests", "hack", "scripts", "tools", "bundle", "olm", "site", "jsonnet":
			return incidental
		case "docs", "Documentation", "example", "examples", "demos", "contrib":
			level = explanatory
		}
	}
	return level
}

func decode[T any](data []byte, into *T) bool { return json.Unmarshal(data, into) == nil }

func convert[T any](from any, into *T) bool {
	data, err := json.Marshal(from)
	return err == nil && decode(data, into)
}
