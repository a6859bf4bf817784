package yamlfile

import (
	"fmt"
	"time"

	"go.yaml.in/yaml/v3"
)

// The limits are far above real use; they turn a slip into an error and not a hang.
// docs/reference/limits.md states them.
const (
	// MaxFile bounds a scenario or a target.
	MaxFile = 1 << 20
	// MaxManifest bounds a file of CRDs or other objects.
	MaxManifest = 16 << 20
	// MaxDuration bounds each duration in a file.
	MaxDuration = 24 * time.Hour

	maxDepth = 200
	// maxValues bounds a scenario or a target, and maxManifestValues a manifest. Keys count too.
	maxValues, maxManifestValues = 50_000, 1_000_000
	// maxAliasValues and maxAliasText bound what all the aliases of a file stand for.
	maxAliasValues, maxAliasText = 50_000, 4 << 20
	// maxProblems is how many are shown.
	maxProblems = 100
)

var errTooDeep = fmt.Errorf("the value is nested deeper than the limit of %d levels", maxDepth)

// A meter adds up the documents of a file.
type meter struct {
	valueLimit                     int
	values, aliasValues, aliasText int
}

// add returns the limit that a node breaks, if any, and the line. alias is the one in the text that led to the node.
func (m *meter) add(node, alias *yaml.Node, depth int) (int, error) {
	line := node.Line
	if alias == nil {
		m.values++
	} else {
		line, m.aliasValues, m.aliasText = alias.Line, m.aliasValues+1, m.aliasText+len(node.Value)
	}
	switch {
	case depth > maxDepth:
		return line, errTooDeep
	case m.values > m.valueLimit:
		return line, fmt.Errorf("the file has more keys and values than the limit of %d", m.valueLimit)
	case m.aliasValues > maxAliasValues:
		return line, fmt.Errorf("the file's aliases expand to more keys and values than the limit of %d", maxAliasValues)
	case m.aliasText > maxAliasText:
		return line, fmt.Errorf("the file's aliases expand to more text than the limit of %d MiB", maxAliasText>>20)
	case node.Alias != nil && alias == nil:
		return m.add(node.Alias, node, depth)
	case node.Alias != nil:
		return m.add(node.Alias, alias, depth)
	}
	for _, child := range node.Content {
		if line, err := m.add(child, alias, depth+1); err != nil {
			return line, err
		}
	}
	return 0, nil
}
