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
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/yamlfile"
)

// checkout is the files of an operator's repository that can say something about it.
// Paths have slashes, and start at its root.
type checkout struct {
	// documents has the likeliest places first.
	documents []document
	// sources holds the Go files that are not tests.
	sources map[string][]byte
	files   fs.FS
	// unreadable has the reason for each file that seems to hold a CRD, and was passed over.
	unreadable []error
}

// document is one Kubernetes object in a file.
type document struct {
	metav1.TypeMeta
	file string
	json []byte
	// kinds lists the kinds of all the objects in the same file.
	kinds []string
}

// amongItsKind reports whether the file holds no other kinds, so that naming the file installs nothing unrelated.
func (d document) amongItsKind(others ...string) bool {
	return !slices.ContainsFunc(d.kinds, func(kind string) bool {
		return kind != d.Kind && !slices.Contains(others, kind)
	})
}

func survey(dir string) (*checkout, error) {
	c := &checkout{sources: map[string][]byte{}, files: os.DirFS(dir)}
	err := fs.WalkDir(c.files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case name == ".":
			return err
		case err != nil:
			// What cannot be read gives no hint.
		case entry.IsDir() && (base[0] == '.' ||
			slices.Contains([]string{"vendor", "node_modules", "testdata", "third_party", "third-party"}, base)):
			return fs.SkipDir
		case isManifest(name):
			data := c.read(name)
			documents, err := documentsIn(name, data)
			if c.documents = append(c.documents, documents...); err != nil &&
				bytes.Contains(data, []byte("kind: CustomResourceDefinition")) {
				c.unreadable = append(c.unreadable, fmt.Errorf("%s: %w", name, err))
			}
		case path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !isAside(name):
			c.sources[name] = c.read(name)
		}
		return nil
	})
	slices.SortStableFunc(c.documents, func(a, b document) int {
		return cmp.Or(rank(a.file)-rank(b.file), len(a.kinds)-len(b.kinds), len(a.file)-len(b.file))
	})
	return c, err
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
	if !bytes.Contains(data, []byte("apiVersion")) {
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
		if decode(d.json, &d.TypeMeta) && d.Kind != "" {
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
	for i, prefix := range []string{"config/crd/bases/", "config/samples/", "config/", "api/", "apis/", "pkg/",
		"example", "deploy/"} {
		if strings.HasPrefix(name, prefix) {
			return i
		}
	}
	if isAside(name) {
		return 20
	}
	return 10
}

// isAside reports whether a file is there to test, build or explain the operator.
func isAside(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"test", "tests", "e2e", "hack", "scripts", "tools", "docs", "example", "examples"},
		first)
}

// mentions reports whether the Go source has that string literal.
func (c *checkout) mentions(literal string) bool {
	for _, source := range c.sources {
		if bytes.Contains(source, []byte(`"`+literal+`"`)) {
			return true
		}
	}
	return false
}

func decode[T any](data []byte, into *T) bool { return json.Unmarshal(data, into) == nil }
