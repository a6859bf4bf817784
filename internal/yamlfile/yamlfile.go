// Package yamlfile reads the files that users type, strictly. Each of a file's
// problems is reported, with its line.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// File is a parsed file, and the problems found in it so far.
type File struct {
	name string
	// Documents leaves out the empty ones.
	Documents []Node
	problems  map[problem]int // in the order in which they were found
	faulty    map[*yaml.Node]bool
	mappings  map[*yaml.Node]mapping
}

type problem struct {
	line int
	text string
}

// Node is a place in a file.
type Node struct {
	file *File
	node *yaml.Node
	// line is that of its key, where it has one.
	line int
}

// Read returns the content of a file of at most limit bytes. The name is for errors.
func Read(name string, open func() (fs.File, error), limit int) ([]byte, error) {
	file, err := open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, limit>>20)
	}
	return data, nil
}

func withoutPath(err error) error {
	if errors.Is(err, syscall.EISDIR) {
		return errors.New("this is a folder, and a file is needed")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Parse reads every document of a manifest.
func Parse(name string, data []byte) (*File, error) {
	return parse(name, data, meter{valueLimit: maxManifestValues})
}

func parse(name string, data []byte, size meter) (*File, error) {
	f := &File{name: name, problems: map[problem]int{}, faulty: map[*yaml.Node]bool{}, mappings: map[*yaml.Node]mapping{}}
	data = normalize(data)
	lines := linesOf(data)
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return f, nil
		} else if err != nil {
			return nil, syntaxError(name, lines, err)
		}
		root := document.Content[0]
		if line, err := size.add(root, nil, 0); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		markBareTags(root, lines)
		if root.ShortTag() != "!!null" {
			f.Documents = append(f.Documents, f.wrap(root, root.Line))
		}
	}
}

// ParseOne reads a scenario or a target: exactly one document.
func ParseOne(name string, data []byte) (Node, error) {
	f, err := parse(name, data, meter{valueLimit: maxValues})
	switch {
	case err != nil:
		return Node{}, err
	case len(f.Documents) == 0:
		return Node{}, fmt.Errorf("%s:1: the file is empty", name)
	case len(f.Documents) > 1:
		return Node{}, fmt.Errorf("%s:%d: a second document; give each its own file", name, f.Documents[1].line)
	}
	return f.Documents[0], nil
}

func (f *File) wrap(node *yaml.Node, line int) Node {
	for node.Alias != nil {
		node = node.Alias
	}
	return Node{file: f, node: node, line: line}
}

// Line is where the node is.
func (n Node) Line() int { return n.line }

// Text is the node's value, if it is a single one.
func (n Node) Text() string { return n.node.Value }

// Errorf records a problem at this place.
func (n Node) Errorf(format string, args ...any) {
	p := problem{line: n.line, text: strings.Map(oneLine, fmt.Sprintf(format, args...))}
	if _, known := n.file.problems[p]; !known {
		n.file.problems[p] = len(n.file.problems)
	}
	n.file.faulty[n.node] = true
}

func oneLine(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// Check records err, if there is one, as a problem at this place. Joined errors are a problem each.
func (n Node) Check(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			n.Check(err)
		}
	} else if err != nil {
		n.Errorf("%v", err)
	}
}

// Sound reports whether no problem is known at or under this place, so that a further check would not just repeat one.
func (n Node) Sound() bool {
	return !n.file.faulty[n.node] &&
		!slices.ContainsFunc(n.node.Content, func(child *yaml.Node) bool { return !n.file.wrap(child, 0).Sound() })
}

// Err returns all the problems of the node's file, a line each.
func (n Node) Err() error {
	order := n.file.problems
	var all []error
	for _, p := range slices.SortedFunc(maps.Keys(order), func(a, b problem) int {
		return cmp.Or(a.line-b.line, order[a]-order[b])
	}) {
		if len(all) == maxProblems {
			all = append(all, fmt.Errorf("%s:%d: and %d more, from here on", n.file.name, p.line, len(order)-maxProblems))
			break
		}
		all = append(all, fmt.Errorf("%s:%d: %s", n.file.name, p.line, p.text))
	}
	return errors.Join(all...)
}

// Key returns the value under a path of keys, or else the nearest place that exists.
func (n Node) Key(path ...string) Node {
	for _, key := range path {
		value, has := n.mapping().values[key]
		if !has {
			break
		}
		n = value
	}
	return n
}

// Item returns an item of a list, or else the node itself.
func (n Node) Item(i int) Node {
	if n.node.Kind != yaml.SequenceNode || i >= len(n.node.Content) {
		return n
	}
	return n.file.wrap(n.node.Content[i], n.node.Content[i].Line)
}

// Items returns the items of a list; none if the node is no list.
func (n Node) Items() []Node {
	if n.node.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]Node, len(n.node.Content))
	for i := range items {
		items[i] = n.Item(i)
	}
	return items
}

// Keys returns the keys of a mapping, in the file's order.
func (n Node) Keys() []string {
	var keys []string
	for _, e := range n.entries() {
		keys = append(keys, e.key)
	}
	return keys
}
