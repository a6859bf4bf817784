package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// maxLayers allows for a URL in JSON in base64 in a line of the trace, and for one layer more.
const maxLayers = 5

// view is a text with one layer of encoding taken off.
type view struct {
	text string
	// origin maps a range of the view to the range that it was decoded from.
	origin func(start, end int) (int, int)
}

// search runs find on a text and on all that it decodes to, and returns the matches as places in the text.
// Encoders differ in what they escape, so decoding finds what no list of encoded forms would.
func search(text string, minLength, layers int, find func(string) []match) []match {
	if len(text) < minLength {
		return nil
	}
	found := find(text)
	if layers == 0 {
		return found
	}
	inside := func(v view) {
		for _, m := range search(v.text, minLength, layers-1, find) {
			m.start, m.end = v.origin(m.start, m.end)
			found = append(found, m)
		}
	}
	inside(unescape(text, '\\', backslashEscape))
	inside(unescape(text, '%', percentEscape))
	inside(unescape(text, '\n', base64LineBreak))
	eachBase64(text, minLength, inside)
	return found
}

// escape decodes what stands at text[at]. Its width is 0 if that is no escape.
type escape func(text string, at int) (decoded string, width int)

// unescape decodes each escape that begins with mark. The view is empty if there is none.
func unescape(text string, mark byte, decode escape) view {
	// Each anchor pairs the offsets just after an escape, in the view and in the text.
	type anchor struct{ view, text int }
	var anchors []anchor
	var plain strings.Builder
	done := 0
	for at := 0; ; {
		next := strings.IndexByte(text[at:], mark)
		if next < 0 {
			break
		}
		at += next
		decoded, width := decode(text, at)
		if width > 0 {
			plain.WriteString(text[done:at])
			plain.WriteString(decoded)
			done = at + width
			anchors = append(anchors, anchor{plain.Len(), done})
		}
		at += max(width, 1)
	}
	if anchors == nil {
		return view{}
	}
	plain.WriteString(text[done:])
	origin := func(offset int) int {
		i := sort.Search(len(anchors), func(i int) bool { return anchors[i].view > offset })
		if i == 0 {
			return offset
		}
		return anchors[i-1].text + offset - anchors[i-1].view
	}
	return view{plain.String(), func(start, end int) (int, int) { return origin(start), origin(end) }}
}

// surrogates matches how JSON escapes a character that needs more than 16 bits.
var surrogates = regexp.MustCompile(`^\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}`)

// backslashEscape knows the escapes of JSON, Go and Python.
func backslashEscape(text string, at int) (string, int) {
	rest := text[at:]
	if len(rest) > 1 && strings.IndexByte(`"'/\`, rest[1]) >= 0 {
		return rest[1:2], 2
	}
	value, isRune, tail, err := strconv.UnquoteChar(rest, 0)
	switch {
	case err != nil:
		var decoded string
		pair := surrogates.FindString(rest)
		_ = json.Unmarshal([]byte(`"`+pair+`"`), &decoded) // a pair is valid JSON, and so is none
		return decoded, len(pair)
	case isRune:
		return string(value), len(rest) - len(tail)
	}
	return string([]byte{byte(value)}), len(rest) - len(tail)
}

func percentEscape(text string, at int) (string, int) {
	decoded, err := hex.DecodeString(text[at+1 : min(at+3, len(text))])
	if err != nil || len(decoded) == 0 {
		return "", 0
	}
	return string(decoded), 3
}

// base64LineBreak drops the break and the indentation after a full line of base64, which has 60 characters or more.
func base64LineBreak(text string, at int) (string, int) {
	const fullLine = 60
	if at < fullLine {
		return "", 0
	}
	for i := at - 1; i >= at-fullLine; i-- {
		if standardBase64[text[i]] == 0 {
			return "", 0
		}
	}
	return "", len(text) - at - len(strings.TrimLeft(text[at+1:], " \t"))
}

// standardBase64 maps each character of either base64 alphabet to the standard one's, and all others to 0.
var standardBase64 = func() (table [256]byte) {
	for _, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		table[c] = c
	}
	table['-'], table['_'] = '+', '/'
	return table
}()

// eachBase64 decodes each run of base64 characters that could hold minLength bytes.
// The encoding may begin anywhere in a run, so there is a view for each of the four alignments.
func eachBase64(text string, minLength int, visit func(view)) {
	minRun := base64.RawStdEncoding.EncodedLen(minLength)
	var run []byte
	for end := 0; end < len(text); end++ {
		start := end
		for end < len(text) && standardBase64[text[end]] != 0 {
			end++
		}
		if end-start < minRun {
			continue
		}
		run = run[:0]
		for i := start; i < end; i++ {
			run = append(run, standardBase64[text[i]])
		}
		for shift := range min(4, len(run)-minRun+1) {
			// The only error is a last character that stands alone, and all before it is decoded even so.
			decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run[shift:])
			from := start + shift
			visit(view{string(decoded), func(start, end int) (int, int) {
				return from + start*4/3, from + base64.RawStdEncoding.EncodedLen(end)
			}})
		}
	}
}
