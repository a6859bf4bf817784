package yamlfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"
)

var (
	// orderMark also matches where files were joined.
	orderMark = regexp.MustCompile("(?m)^\uFEFF")
	// version12 is a directive that the parser refuses, though it reads such a file well.
	version12 = regexp.MustCompile(`(?m)^%YAML 1\.2\b`)
	// escape matches each one in JSON, and captures the halves of a surrogate pair.
	escape = regexp.MustCompile(`\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)|\\.`)
)

// normalize gives UTF-8 that the parser takes, with the lines as they were.
func normalize(data []byte) []byte {
	data = fromUTF16(data)
	if bytes.Contains(data, []byte("\uFEFF")) {
		data = orderMark.ReplaceAll(data, nil)
	}
	if bytes.Contains(data, []byte("%YAML")) {
		data = version12.ReplaceAll(data, []byte("%YAML 1.1"))
	}
	if json.Valid(data) {
		data = escape.ReplaceAllFunc(data, yamlEscape)
	}
	return data
}

// fromUTF16 knows it by its byte order mark, or by the zero half of a first character in ASCII.
func fromUTF16(data []byte) []byte {
	if len(data) < 2 || len(data)%2 != 0 {
		return data
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if first := order.Uint16(data); first == 0xFEFF || first < 0x80 {
			units := make([]uint16, 0, len(data)/2)
			for pair := range slices.Chunk(data, 2) {
				units = append(units, order.Uint16(pair))
			}
			return []byte(string(utf16.Decode(units)))
		}
	}
	return data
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
