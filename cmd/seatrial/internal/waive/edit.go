package waive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

const key = "waivers"

// Add returns a target with more waivers. It only inserts text, and checks that all else still reads as before.
func Add(target []byte, waivers []contract.Waiver) ([]byte, error) {
	codec := encodingOf(target)
	text, err := codec.NewDecoder().Bytes(target)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	// The parser refuses this directive, though it reads such a file well.
	parsed := bytes.Replace(text, []byte("%YAML 1.2"), []byte("%YAML 1.1"), 1)
	if err := yaml.Unmarshal(bytes.ReplaceAll(parsed, []byte(`\/`), []byte("//")), &document); err == nil &&
		len(document.Content) == 1 {
		e := newEditor(string(text), waivers)
		for _, edited := range e.edits(document.Content[0]) {
			if addsOnly(text, []byte(edited), waivers) {
				return codec.NewEncoder().Bytes([]byte(edited))
			}
		}
	}
	return nil, errors.New("the waivers cannot be added without a change to the rest of the file; add them by hand:\n" +
		key + ":\n" + newEditor("", waivers).block("  "))
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return unicode.UTF8BOM
	}
	return encoding.Nop
}

// addsOnly reports whether two targets differ in just those waivers.
func addsOnly(before, after []byte, added []contract.Waiver) bool {
	read := func(text []byte) (rest map[string]any, waivers []contract.Waiver, ok bool) {
		root, err := yamlfile.ParseOne("target", text)
		if err != nil {
			return nil, nil, false
		}
		var file struct{ Waivers []contract.Waiver }
		data := root.JSON()
		ok = json.Unmarshal(data, &rest) == nil && json.Unmarshal(data, &file) == nil && root.Err() == nil
		delete(rest, key)
		return rest, file.Waivers, ok
	}
	oldRest, old, _ := read(before)
	rest, all, ok := read(after)
	return ok && reflect.DeepEqual(oldRest, rest) &&
		(reflect.DeepEqual(all, slices.Concat(old, added)) || reflect.DeepEqual(all, slices.Concat(added, old)))
}

// editor inserts waivers into the lines of a target.
type editor struct {
	// lines keep their endings.
	lines   []string
	newline string
	waivers []contract.Waiver
}

var lineAndEnding = regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)

func newEditor(text string, waivers []contract.Waiver) editor {
	e := editor{lines: lineAndEnding.FindAllString(text, -1), newline: "\n", waivers: waivers}
	if first := lineAndEnding.FindStringSubmatch(text); first != nil && first[1] != "" {
		e.newline = first[1]
	}
	return e
}

// edits returns the ways to add the waivers, the neatest first. Some may be wrong.
func (e editor) edits(root *yaml.Node) []string {
	var list *yaml.Node
	keyLine, nextLine := 0, 0
	for i := 0; i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value == key {
			list, keyLine = root.Content[i+1], root.Content[i].Line
		} else if list != nil && nextLine == 0 {
			nextLine = root.Content[i].Line
		}
	}
	margin := strings.Repeat(" ", root.Column-1)
	switch {
	case list == nil && root.Style&yaml.FlowStyle != 0:
		return []string{e.afterBracket(root, fmt.Sprintf("%q: [%s], ", key, e.flow()))}
	case list == nil:
		section := margin + key + ":" + e.newline + e.block(margin+"  ")
		return []string{e.atLine(e.end(), section), e.atLine(root.Content[0].Line-1, section)}
	case list.Style&yaml.FlowStyle != 0 && len(list.Content) == 0:
		return []string{e.afterBracket(list, e.flow())}
	case list.Style&yaml.FlowStyle != 0:
		return []string{e.afterBracket(list, e.flow()+", ")}
	case len(list.Content) == 0:
		return []string{e.atLine(keyLine, e.block(margin+"  "))}
	}
	first := e.lines[list.Content[0].Line-1]
	items, end := e.block(first[:len(first)-len(strings.TrimLeft(first, " "))]), e.end()
	if nextLine > 0 {
		end = nextLine - 1
	}
	// Blank lines and comments at the margin belong to what follows.
	for strings.TrimSpace(e.lines[end-1]) == "" || strings.HasPrefix(e.lines[end-1], margin+"#") {
		end--
	}
	return []string{e.atLine(end, items), e.atLine(keyLine, items)}
}

var documentEnd = regexp.MustCompile(`^(---|\.\.\.)\s*(#.*\s*)?$`)

// end counts the lines before the marker that ends the document, or else all.
func (e editor) end() int {
	end := len(e.lines)
	for i, line := range slices.Backward(e.lines) {
		if text := strings.TrimSpace(line); documentEnd.MatchString(line) {
			end = i
		} else if text != "" && text[0] != '#' {
			break
		}
	}
	return end
}

// atLine inserts whole lines after the first n.
func (e editor) atLine(n int, text string) string {
	before := strings.Join(e.lines[:n], "")
	if n > 0 && strings.TrimRight(before, "\r\n") == before {
		before += e.newline
	}
	return before + text + strings.Join(e.lines[n:], "")
}

// afterBracket inserts text at the start of a list or a mapping in flow style.
func (e editor) afterBracket(node *yaml.Node, text string) string {
	before := strings.Join(e.lines[:node.Line-1], "") + string([]rune(e.lines[node.Line-1])[:node.Column-1])
	rest := strings.Join(e.lines, "")[len(before):]
	bracket := strings.IndexAny(rest, "[{") + 1
	return before + rest[:bracket] + text + rest[bracket:]
}

// flow is JSON, which serves a JSON file and YAML's flow style alike.
func (e editor) flow() string {
	list, _ := json.Marshal(e.waivers) // it has only strings
	return string(list[1 : len(list)-1])
}

func (e editor) block(indent string) string {
	var text strings.Builder
	for _, w := range e.waivers {
		values, lead := yamlfile.Values(w), "- "
		values["reason"] = strconv.Quote(w.Reason)
		for _, name := range []string{"invariant", "cause", "write", "after", "scenarios", "reason"} {
			if value, set := values[name]; set {
				text.WriteString(indent + lead + name + ": " + value + e.newline)
				lead = "  "
			}
		}
	}
	return text.String()
}
