package trace

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func writesOf(has func(int) bool) (w Writes) {
	for n := 1; n <= 16; n++ {
		if last := len(w) - 1; has(n) && last >= 0 && w[last][1] == n-1 {
			w[last][1] = n
		} else if has(n) {
			w = append(w, Span{n, n})
		}
	}
	return w
}

func TestWritesBehaveAsSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Uint16().Draw(t, "x"), rapid.Uint16().Draw(t, "y")
		of := func(bits uint16) Writes { return writesOf(func(n int) bool { return bits>>(n-1)&1 == 1 }) }
		a, b := of(x), of(y)
		for name, pair := range map[string][2]Writes{
			"Union": {a.Union(b), of(x | y)}, "Without": {a.Without(b), of(x &^ y)},
			"Intersect": {a.Intersect(b), of(x & y)}, "the receiver": {a, of(x)},
		} {
			if !slices.Equal(pair[0], pair[1]) {
				t.Errorf("%s of %v and %v: got %v, want %v", name, a, b, pair[0], pair[1])
			}
		}
	})
}

func TestWritesInWords(t *testing.T) {
	for want, w := range map[string]Writes{"no writes": nil, "write 4": {{4, 4}}, "writes 1-5, 9": {{1, 5}, {9, 9}}} {
		if got := w.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
