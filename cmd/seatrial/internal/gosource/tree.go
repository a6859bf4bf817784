// Package gosource reads what a Go program's source says of how it is run. It parses, and neither builds nor
// type-checks, so it needs no dependencies and may miss what a library defines.
package gosource

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Tree is the Go packages under a folder. Paths have slashes, and start there.
type Tree struct {
	files fs.FS
	// modules has the folder of each module, and packages the files in each folder.
	modules  map[string]string
	packages map[string][]string
	parsed   map[string]*ast.File
}

// IsForeign reports whether a folder with that name holds nothing that the project itself ships.
func IsForeign(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"vendor", "node_modules", "testdata", "third_party", "third-party"}, name)
}

// Open lists the packages. What cannot be read is passed over.
func Open(files fs.FS) *Tree {
	t := &Tree{files: files, modules: map[string]string{}, packages: map[string][]string{}, parsed: map[string]*ast.File{}}
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil || name == ".":
		case entry.IsDir() && IsForeign(base):
			return fs.SkipDir
		case !entry.Type().IsRegular():
		case base == "go.mod":
			// A project's web site may be a module of the same name.
			module := modfile.ModulePath(t.read(name))
			if other, taken := t.modules[module]; !taken || len(path.Dir(name)) < len(other) {
				t.modules[module] = path.Dir(name)
			}
		case path.Ext(base) == ".go" && !strings.HasSuffix(base, "_test.go") && !strings.HasPrefix(base, "zz_generated"):
			t.packages[path.Dir(name)] = append(t.packages[path.Dir(name)], name)
		}
		return nil
	})
	return t
}

func (t *Tree) read(name string) []byte {
	data, _ := fs.ReadFile(t.files, name)
	return data
}

// parse returns as much of a file as is sound.
func (t *Tree) parse(name string) *ast.File {
	if t.parsed[name] == nil {
		t.parsed[name], _ = parser.ParseFile(token.NewFileSet(), name, string(t.read(name)), parser.SkipObjectResolution)
	}
	return t.parsed[name]
}

// HasPackage reports whether a folder holds Go files.
func (t *Tree) HasPackage(dir string) bool { return len(t.packages[dir]) > 0 }

// Mains returns the folders of the programs that do something.
func (t *Tree) Mains() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.packages)), func(dir string) bool { return t.MainFile(dir) == "" })
}

// MainFile is the file with a folder's function main; empty if there is none, or its body is empty.
func (t *Tree) MainFile(dir string) string {
	for _, name := range t.packages[dir] {
		if !bytes.Contains(t.read(name), []byte("func main(")) || t.parse(name).Name.Name != "main" {
			continue
		}
		for _, declaration := range t.parse(name).Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Name.Name == "main" && f.Recv == nil && f.Body != nil &&
				len(f.Body.List) > 0 {
				return name
			}
		}
	}
	return ""
}

var groupMarker = regexp.MustCompile(`\+groupName=(\S+)`)

// Deprecates reports whether the comment of an API group's package calls it deprecated.
func (t *Tree) Deprecates(group string) bool {
	for _, files := range t.packages {
		for _, name := range files {
			if !slices.Contains([]string{"groupversion_info.go", "doc.go", "register.go"}, path.Base(name)) {
				continue
			}
			comment, _, _ := strings.Cut(string(t.read(name)), "\npackage ")
			if marker := groupMarker.FindStringSubmatch(comment); marker != nil && marker[1] == group &&
				strings.Contains(strings.ToLower(comment), "// deprecated:") {
				return true
			}
		}
	}
	return false
}

// folderOf is empty for a package outside the tree.
func (t *Tree) folderOf(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root, ok := t.modules[module]; ok {
			return path.Join(root, strings.TrimPrefix(importPath, module))
		}
	}
	return ""
}

// Program reads the package in a folder, and all of the tree's that it imports.
func (t *Tree) Program(dir string) *Program {
	p := &Program{
		mainFile: t.MainFile(dir), commands: map[string]string{}, literals: map[string]bool{}, names: map[string]bool{},
	}
	var files []string
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		for _, name := range t.packages[queue[0]] {
			files = append(files, name)
			for _, spec := range t.parse(name).Imports {
				imported := text(spec.Path)
				if folder := t.folderOf(imported); !p.names[imported] && folder != "" && folder != dir {
					queue = append(queue, folder)
				}
				p.names[imported] = true
			}
		}
	}
	// A flag's name may be a constant of another file.
	for _, name := range files {
		p.readConstants(name, t.parse(name))
	}
	for _, name := range files {
		p.read(name, t.parse(name))
	}
	return p
}
