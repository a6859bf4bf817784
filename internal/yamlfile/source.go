package yamlfile

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// linesOf splits where the parser does, and keeps the line breaks.
func linesOf(data []byte) []string {
	var lines []string
	text, start := string(data), 0
	for i, r := range text {
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			end := i + utf8.RuneLen(r)
			lines, start = append(lines, text[start:end]), end
		}
	}
	return append(lines, text[start:])
}

// markBareTags tags each value that is written as "! a". The parser drops that "!", and with it a negation.
func markBareTags(root *yaml.Node, lines []string) {
	var runes []rune
	line := 0
	var mark func(*yaml.Node)
	mark = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.Value != "" && node.Style&yaml.TaggedStyle == 0 && node.Line <= len(lines) {
			if node.Line != line {
				line, runes = node.Line, []rune(lines[node.Line-1])
			}
			at := node.Column - 1
			if node.Anchor != "" {
				for at += 1 + len(node.Anchor); at < len(runes) && runes[at] == ' '; {
					at++
				}
			}
			if at < len(runes) && runes[at] == '!' {
				node.Tag, node.Style = "!bare", node.Style|yaml.TaggedStyle
			}
		}
		for _, child := range node.Content {
			mark(child)
		}
	}
	mark(root)
}

var (
	linePrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	// unquoted matches a value that starts with one of YAML's marks, has a colon, goes on after its quotes, or has ${
	// inside brackets.
	unquoted = regexp.MustCompile(`^[- ]*[-\w.]+: +([!*&@%` + "`" +
		`]|[^"'{\[\s].*: |("[^"]*"|'[^']*') *[^\s#]|[\[{].*[^"']\$\{)`)
)

const noBreakSpace = "the line has a no-break space, as text from a web page may; YAML needs plain spaces"

const slashes = `a comment must start with "#", in JSON too`

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "//") }

// syntaxError never quotes the file, which may hold a Secret.
func syntaxError(name string, lines []string, err error) error {
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "\x00") }); i >= 0 {
		return fmt.Errorf("%s:%d: the line has a zero byte, so this is not text in UTF-8; save the file as UTF-8", name, i+1)
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 {
		return fmt.Errorf("%s:%d: the line is not valid UTF-8; save the file as UTF-8", name, i+1)
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") }); i >= 0 {
		return fmt.Errorf("%s:%d: the file has a merge conflict; resolve it", name, i+1)
	}
	i := lineAtFault(lines, err)
	line, cause := lines[i], "not valid YAML: "+linePrefix.ReplaceAllString(err.Error(), "")
	switch indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; {
	case strings.Contains(cause, "exceeded max depth"):
		cause = errTooDeep.Error()
	case strings.Contains(indent, "\t"):
		cause = "the line is indented with a tab; YAML needs spaces"
	case strings.HasPrefix(strings.TrimSpace(line), "-\t"):
		cause = `a tab follows the "-"; YAML needs a space`
	case isComment(line):
		cause = slashes
	case i > 0 && isComment(lines[i-1]):
		i, cause = i-1, slashes
	case strings.Contains(cause, "unknown escape") || strings.Contains(cause, "hexdecimal"):
		cause = `in double quotes a backslash starts an escape; write two, or use single quotes`
	case strings.HasPrefix(line, "```"):
		cause = "the line is a Markdown fence; remove it"
	case strings.Contains(line, "\u00a0"):
		cause = noBreakSpace
	case i > 0 && strings.Contains(lines[i-1], ":\u00a0"):
		// The parser takes that line for the start of a text, and stumbles on the next.
		i, cause = i-1, noBreakSpace
	case strings.Contains(cause, "unknown anchor"):
		cause = `a value starts with "*", and no anchor has that name; put the value in quotes`
	case unquoted.MatchString(line):
		cause += "; put the whole value in quotes"
	case strings.Contains(cause, "expected key") || strings.Contains(cause, "'-' indicator") ||
		strings.Contains(cause, "mapping values"):
		cause += "; check the indentation, and the colon after each key"
	}
	return fmt.Errorf("%s:%d: %s", name, i+1, cause)
}

// isMistyped records a problem for marks that would change a value in silence.
// It quotes nothing, since the value may be a Secret's.
func (n Node) isMistyped(what string) bool {
	standard := []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp", "!!map", "!!seq"}
	first, _ := utf8.DecodeRuneInString(n.Text())
	last, _ := utf8.DecodeLastRuneInString(n.Text())
	switch {
	case n.node.Style&yaml.TaggedStyle != 0 && !slices.Contains(standard, n.node.ShortTag()):
		// Unquoted, the "!" of a negation is a tag.
		n.Errorf(`%s starts with "!", which YAML reads as a tag; put the value in quotes`, what)
	case n.node.Style != 0:
		return false
	case strings.ContainsRune(curlyQuotes, first) && strings.ContainsRune(curlyQuotes, last):
		n.Errorf("%s is in curly quotes, as a word processor makes them; YAML needs straight ones", what)
	case strings.ContainsRune(invisible, first) || strings.ContainsRune(invisible, last):
		n.Errorf("%s starts or ends with a no-break or invisible space, as text from a web page may; YAML needs plain spaces",
			what)
	default:
		return false
	}
	return true
}

const (
	curlyQuotes = "“”„‘’"
	invisible   = "\u00a0\u202f\u200b\u2060\u3000\ufeff"
)

// lineAtFault is the first line that brings the error about. The parser names the one where the enclosing block began,
// or none.
// Each try parses the file again, so the search goes back from where the parser stopped, in growing strides.
func lineAtFault(lines []string, err error) int {
	whole := strings.Join(lines, "")
	read, _ := firstError(whole)
	fails := func(i int) bool {
		_, again := firstError(strings.Join(lines[:i+1], ""))
		return again.Error() == err.Error()
	}
	last := min(len(linesOf([]byte(whole[:read]))), len(lines)) - 1
	stride := 1
	for ; last-stride >= 0 && fails(last-stride); stride *= 4 {
		last -= stride
	}
	first := max(0, last-stride+1)
	return first + sort.Search(last-first, func(i int) bool { return fails(first + i) })
}

// firstError is io.EOF for valid YAML. It also gives how many bytes were read.
func firstError(text string) (int, error) {
	rest := strings.NewReader(text)
	for decoder := yaml.NewDecoder(rest); ; {
		if err := decoder.Decode(&yaml.Node{}); err != nil {
			return len(text) - rest.Len(), err
		}
	}
}
