package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Writes is a set of the client's writes, which are numbered from 1 in the order in which it made them.
// Its spans are in order, and no two of them touch. No method changes its receiver.
type Writes []Span

// Span is the numbers of the first and the last of some consecutive writes.
type Span [2]int

// Len is the number of writes.
func (w Writes) Len() (n int) {
	for _, span := range w {
		n += span[1] - span[0] + 1
	}
	return n
}

// Newest is the number of the latest write; 0 if there is none.
func (w Writes) Newest() int {
	if len(w) == 0 {
		return 0
	}
	return w[len(w)-1][1]
}

// Union returns the writes that are in either set.
func (w Writes) Union(other Writes) (union Writes) {
	spans := slices.Concat(w, other)
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a[0], b[0]) })
	for _, span := range spans {
		if last := len(union) - 1; last >= 0 && span[0] <= union[last][1]+1 {
			union[last][1] = max(union[last][1], span[1])
		} else {
			union = append(union, span)
		}
	}
	return union
}

// Without returns the writes that are not in the other set.
func (w Writes) Without(other Writes) (rest Writes) {
	for _, span := range w {
		for _, cut := range other {
			if cut[1] < span[0] || cut[0] > span[1] {
				continue
			}
			if cut[0] > span[0] {
				rest = append(rest, Span{span[0], cut[0] - 1})
			}
			span[0] = cut[1] + 1
		}
		if span[0] <= span[1] {
			rest = append(rest, span)
		}
	}
	return rest
}

// Intersect returns the writes that are in both sets.
func (w Writes) Intersect(other Writes) Writes { return w.Without(w.Without(other)) }

// String words the set, such as "write 4" or "writes 1-5, 9".
func (w Writes) String() string {
	var parts []string
	for _, span := range w {
		if span[0] == span[1] {
			parts = append(parts, fmt.Sprint(span[0]))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", span[0], span[1]))
		}
	}
	switch w.Len() {
	case 0:
		return "no writes"
	case 1:
		return "write " + parts[0]
	}
	return "writes " + strings.Join(parts, ", ")
}
