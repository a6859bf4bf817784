package scenarios

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

//go:embed catalog
var catalog embed.FS

// Catalog returns the built-in scenarios: the core, then those that need features, each by name.
func Catalog() ([]*Scenario, error) {
	names, _ := fs.Glob(catalog, "catalog/*.yaml") // the pattern is sound
	var all []*Scenario
	for _, name := range names {
		data, _ := catalog.ReadFile(name) // the glob has just found it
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

// Choose returns the scenarios that some names from the catalog, or paths of files, stand for; with none, the catalog.
// load reads a file, as Load does.
func Choose(wanted []string, load func(file string) (*Scenario, error)) ([]*Scenario, error) {
	all, err := Catalog()
	if err != nil || len(wanted) == 0 {
		return all, err
	}
	var names []string
	for _, s := range all {
		names = append(names, s.Name)
	}
	find := func(arg string) (*Scenario, error) {
		if i := slices.Index(names, arg); i >= 0 {
			return all[i], nil
		}
		if _, err := os.Stat(arg); err == nil || strings.ContainsAny(arg, "./") {
			return load(arg)
		}
		return nil, fmt.Errorf(`%w (there is no such file either; "seatrial list scenarios" shows the catalog)`,
			suggest.Unknown("scenario", arg, names))
	}
	var chosen []*Scenario
	from := map[string]string{}
	for _, arg := range wanted {
		switch s, findErr := find(arg); {
		case findErr != nil:
			err = errors.Join(err, findErr)
		case from[s.Name] == "":
			chosen, from[s.Name] = append(chosen, s), arg
		case from[s.Name] != arg:
			err = errors.Join(err, fmt.Errorf("%s: its name, %s, is also that of %s, and their files would overwrite each other",
				arg, s.Name, from[s.Name]))
		}
	}
	return chosen, err
}
