package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

type entry struct {
	key   string
	value Node
}

// mapping has a node's own keys, and then those that "<<" merges in.
type mapping struct {
	entries []entry
	values  map[string]Node
}

func (n Node) entries() []entry { return n.mapping().entries }

func (n Node) mapping() mapping {
	m, known := n.file.mappings[n.node]
	if !known && n.node.Kind == yaml.MappingNode {
		m = n.readMapping()
		n.file.mappings[n.node] = m
	}
	return m
}

func (n Node) readMapping() mapping {
	m := mapping{values: map[string]Node{}}
	var merged []entry
	for pair := range slices.Chunk(n.node.Content, 2) {
		key, value := n.file.wrap(pair[0], pair[0].Line), n.file.wrap(pair[1], pair[0].Line)
		first, twice := m.values[key.Text()]
		switch {
		case key.node.ShortTag() == "!!merge":
			merged = append(merged, value.merged()...)
		case key.node.Kind != yaml.ScalarNode:
			key.Errorf("a key must be a single value, not %s; render a template first, or put the value in quotes",
				key.describe())
		case twice:
			key.Errorf("%.60q is given twice; the first is on line %d", key.Text(), first.line)
		case key.isMistyped("a key"):
		default:
			m.add(entry{key: key.Text(), value: value})
		}
	}
	for _, e := range merged {
		m.add(e)
	}
	return m
}

func (m *mapping) add(e entry) {
	if _, taken := m.values[e.key]; !taken {
		m.entries, m.values[e.key] = append(m.entries, e), e.value
	}
}

// merged lists the keys that the value of "<<" brings.
func (n Node) merged() []entry {
	sources := []Node{n}
	if n.node.Kind == yaml.SequenceNode {
		sources = n.Items()
	}
	var all []entry
	for _, source := range sources {
		if source.node.Kind != yaml.MappingNode {
			n.Errorf(`"<<" can merge only mappings`)
		}
		all = append(all, source.entries()...)
	}
	return all
}
