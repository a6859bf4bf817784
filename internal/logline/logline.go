// Package logline picks the errors out of an operator's log, for people to read. No verdict rests on it.
package logline

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// level matches the marks of klog, zap, slog, logrus, Python and Java, and a Go panic.
	level = regexp.MustCompile(`^[EF]\d{4} |^(panic|fatal error|Error): |\b(ERROR|FATAL|SEVERE)\b|` +
		`\blevel"?[=:] ?"?(?i:error|fatal|panic)`)
	digits = regexp.MustCompile(`[0-9a-f-]{36}|\d+`)
)

// Errors returns the last few errors in their order. Those that differ only in numbers count as one.
func Errors(log string, most int) (lines []string) {
	seen := map[string]bool{}
	for _, line := range slices.Backward(strings.Split(log, "\n")) {
		if len(lines) == most {
			break
		}
		if !level.MatchString(line) {
			continue
		}
		if sort := digits.ReplaceAllString(line, ""); !seen[sort] {
			seen[sort], lines = true, append(lines, strings.TrimSpace(line))
		}
	}
	slices.Reverse(lines)
	return lines
}
