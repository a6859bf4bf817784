package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// orderMark is a byte order mark where files were joined.
	orderMark = "\uFEFF"
	// version12 is a directive that the parser refuses, though it reads such a file well.
	version12 = "%YAML 1.2"
)

// escape matches each escape in JSON, and captures the halves of a surrogate pair.
var escape = regexp.MustCompile(`\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)|\\.`)

// normalize gives UTF-8 that the parser takes, with the lines as they were.
func normalize(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace what is invalid
	data = replaceAtLineStart(data, orderMark, "")
	data = replaceAtLineStart(data, version12, "%YAML 1.1")
	if json.Valid(data) {
		data = escape.ReplaceAllFunc(data, yamlEscape)
	}
	return data
}

// replaceAtLineStart uses no regular expression, which would take a third of the time to load a large CRD.
func replaceAtLineStart(data []byte, old, replacement string) []byte {
	return bytes.ReplaceAll(append([]byte("\n"), data...), []byte("\n"+old), []byte("\n"+replacement))[1:]
}

// yamlEscape rewrites the two escapes that JSON has and the parser lacks.
func yamlEscape(match []byte) []byte {
	if string(match) == `\/` {
		return match[1:]
	}
	halves := escape.FindSubmatch(match)
	high, highErr := strconv.ParseUint(string(halves[1]), 16, 16)
	low, lowErr := strconv.ParseUint(string(halves[2]), 16, 16)
	if highErr != nil || lowErr != nil {
		return match
	}
	return fmt.Appendf(nil, `\U%08x`, utf16.DecodeRune(rune(high), rune(low)))
}
