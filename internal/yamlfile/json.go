package yamlfile

import (
	"encoding/json"
	"math"

	"go.yaml.in/yaml/v3"
)

// oldBooleans are words that kubectl, which follows YAML 1.1, reads as true and false.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// JSON returns the node as kubectl would send it, for a value whose shape is not known. Its problems quote no value.
func (n Node) JSON() []byte {
	data, err := json.Marshal(n.plain())
	n.Check(err)
	return data
}

func (n Node) plain() any {
	if n.isMistyped("a value") {
		return nil
	}
	switch n.node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for _, e := range n.entries() {
			fields[e.key] = e.value.plain()
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(n.node.Content))
		for i := range items {
			items[i] = n.Item(i).plain()
		}
		return items
	}
	if value, ok := oldBooleans[n.Text()]; ok && n.node.Style == 0 {
		return value
	}
	if tag := n.node.ShortTag(); tag == "!!str" || tag == "!!timestamp" {
		return n.Text()
	}
	var value any
	if n.node.Decode(&value) != nil {
		n.Errorf("a value does not fit its tag %s", n.node.ShortTag())
	}
	if number, ok := value.(float64); ok && (math.IsInf(number, 0) || math.IsNaN(number)) {
		n.Errorf("JSON cannot hold this number; put the value in quotes")
		return nil
	}
	return value
}
