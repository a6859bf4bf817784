package redact

import (
	"regexp"
	"slices"
	"unicode"
)

// prefixLength is how much of a spelling the index is keyed by, so no spelling is shorter.
const prefixLength = 4

// word matches what could be ordinary words, such as postgres, CrashLoopBackOff, READY or spec.replicas.
var word = regexp.MustCompile(`^(?:[A-Z]?[a-z]+(?:[-_./ ]?[A-Z]?[a-z]+)*|[A-Z_]+)$`)

// spelling is one way to write a secret value.
type spelling struct {
	text string
	// number is the value's, and shows in its placeholder.
	number int
	isWord bool
	// public says that the trace needs this text, which therefore stays.
	public bool
}

// match is the place of a spelling in a text.
type match struct {
	*spelling
	start, end int
}

// index finds any number of spellings in one pass over a text.
type index struct {
	spellings map[string]*spelling
	// lengths has the lengths of the spellings that begin with each prefix.
	lengths map[string][]int
	// starts has a bit for each pair of bytes that a spelling begins with, which spares most of the lookups.
	starts    [256][4]uint64
	minLength int
}

// add returns nil if the index has the text already.
func (x *index) add(text string, number int) *spelling {
	if x.spellings == nil {
		x.spellings, x.lengths, x.minLength = map[string]*spelling{}, map[string][]int{}, len(text)
	}
	if x.spellings[text] != nil {
		return nil
	}
	x.spellings[text] = &spelling{text: text, number: number, isWord: word.MatchString(text)}
	if prefix := text[:prefixLength]; !slices.Contains(x.lengths[prefix], len(text)) {
		x.lengths[prefix] = append(x.lengths[prefix], len(text))
	}
	x.starts[text[0]][text[1]/64] |= 1 << (text[1] % 64)
	x.minLength = min(x.minLength, len(text))
	return x.spellings[text]
}

// find returns every place at which text has a spelling as it is.
func (x *index) find(text string) (found []match) {
	for start := range len(text) - prefixLength + 1 {
		if second := text[start+1]; x.starts[text[start]][second/64]&(1<<(second%64)) == 0 {
			continue
		}
		for _, length := range x.lengths[text[start:start+prefixLength]] {
			end := min(start+length, len(text))
			if s := x.spellings[text[start:end]]; s != nil && !s.isInLongerWord(text[:start], text[end:]) {
				found = append(found, match{s, start, end})
			}
		}
	}
	return found
}

// isInLongerWord reports whether a short word only happens to be part of another, as "root" is of "chroot".
func (s *spelling) isInLongerWord(before, after string) bool {
	return s.isWord && len(s.text) < minValue &&
		(before != "" && isLetter(before[len(before)-1]) || after != "" && isLetter(after[0]))
}

func isLetter(b byte) bool { return b <= unicode.MaxASCII && unicode.IsLetter(rune(b)) }
