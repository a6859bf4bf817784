package scenarios

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/yamlfile"
)

//go:embed catalog
var catalog embed.FS

// Catalog returns the built-in scenarios: the core, then those that need features, each by name.
func Catalog() ([]*Scenario, error) {
	names, err := fs.Glob(catalog, "catalog/*.yaml")
	if err != nil {
		return nil, err
	}
	var all []*Scenario
	for _, name := range names {
		data, err := catalog.ReadFile(name)
		if err != nil {
			return nil, err
		}
		s, err := Parse(path.Base(name), data)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b *Scenario) int {
		if (len(a.Needs) == 0) != (len(b.Needs) == 0) {
			return len(a.Needs) - len(b.Needs)
		}
		return strings.Compare(a.Name, b.Name)
	})
	return all, nil
}

// Load reads a scenario file.
func Load(file string) (*Scenario, error) {
	data, err := yamlfile.Read(file, func() (fs.File, error) { return os.Open(file) }, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	return Parse(file, data)
}

// Parse reads a scenario. The error has a line for each problem, which starts with the name and the line's number.
func Parse(name string, data []byte) (*Scenario, error) {
	root, err := yamlfile.ParseOne(name, data)
	if err != nil {
		return nil, err
	}
	var file struct {
		yamlfile.Header
		Scenario
	}
	if root.IsA("Scenario") {
		root.Decode(&file)
		check(&file.Scenario, root)
	}
	if err := root.Err(); err != nil {
		return nil, err
	}
	return &file.Scenario, nil
}
