// Package overlay makes the changes to Go's standard library that let a program run in lockstep. They are given to
// "go build -overlay", so the installed Go stays as it is. The files under _std are added, and edits.go has the rest.
package overlay

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// The releases of Go that the overlay is known to fit.
const (
	OldestGo = "go1.24"
	NewestGo = "go1.27"
)

// The program and the harness agree on these.
const (
	// Variable holds "off" for real time, or the clock's start, the seed and the watchdog's patience.
	Variable = "SEATRIAL_LOCKSTEP"
	// RootVariable names the folder with the program's own copies of the files that a pod has.
	RootVariable = "SEATRIAL_LOCKSTEP_ROOT"
	Hostname     = "operator"
)

// driverPackage is where the driver and package wire lodge.
const driverPackage = "container/ring"

//go:embed all:_std
var added embed.FS

// MarkerPrefix stands in a program's file before the protocol's version and a zero byte. It is computed,
// since as a constant it would also mark seatrial, and every program that imports this package.
func MarkerPrefix() []byte { return bytes.ToUpper([]byte("\x00seatrial lockstep protocol ")) }

// Files returns the content of each file to be changed or added, by its path in src, which is GOROOT/src.
func Files(src fs.FS, goos, goarch string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, e := range edits(goos, goarch) {
		if files[e.file] == nil {
			content, err := fs.ReadFile(src, e.file)
			if err != nil {
				return nil, err
			}
			files[e.file] = content
		}
		if n := bytes.Count(files[e.file], []byte(e.anchor)); n != 1 {
			return nil, fmt.Errorf("%s has %q %d times, and not once", e.file, strings.TrimSpace(e.anchor), n)
		}
		files[e.file] = bytes.Replace(files[e.file], []byte(e.anchor), []byte(e.text), 1)
	}
	if err := eachFile(added, func(name string, content []byte) {
		files[strings.TrimPrefix(name, "_std/")] = content
	}); err != nil {
		return nil, err
	}
	if err := eachFile(wire.Source, func(name string, content []byte) {
		clause := []byte("package " + path.Base(driverPackage) + "\n")
		files[driverPackage+"/lockstep_wire_"+name] = bytes.Replace(content, []byte("package wire\n"), clause, 1)
	}); err != nil {
		return nil, err
	}
	addConstants(files)
	return files, nil
}

func eachFile(fsys fs.FS, visit func(name string, content []byte)) error {
	return fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		visit(name, content)
		return err
	})
}

// addConstants gives each package the values that it shares with the harness.
func addConstants(files map[string][]byte) {
	add := func(pkg, name, value string) {
		file := pkg + "/lockstep_constants.go"
		if files[file] == nil {
			files[file] = fmt.Appendf(nil, "package %s\n\n", path.Base(pkg))
		}
		files[file] = fmt.Appendf(files[file], "const %s = %q\n", name, value)
	}
	add("runtime", "lockstepVariable", Variable)
	add("os", "lockstepVariable", Variable)
	add("os", "lockstepRootVariable", RootVariable)
	add("os", "lockstepHostname", Hostname)
	add(driverPackage, "lockstepHostname", Hostname)
	add(driverPackage, "lockstepMarker", string(MarkerPrefix())+strconv.Itoa(wire.Version)+"\x00")
}
