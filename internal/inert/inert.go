// Package inert keeps text from users and operators from steering whatever shows it.
package inert

import (
	"strings"
	"unicode"
)

// Text replaces invalid bytes, and all that is not graphic but for line feeds and tabs: escapes, carriage returns,
// bidirectional overrides.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
