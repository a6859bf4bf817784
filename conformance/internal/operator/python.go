package operator

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	tracebackHeader = regexp.MustCompile(`^(?:  \+ Exception Group )?Traceback \(most recent call last\):`)
	// outermostFrame matches the frame of a script itself, or of "python -m".
	outermostFrame = regexp.MustCompile(`^  File "(.*)", line (\d+), in (<module>|_run_module_as_main)\n`)
	exceptClause   = regexp.MustCompile(`^except\b`)
	// interruptClause matches a handler that no error reaches.
	interruptClause = regexp.MustCompile(
		`^except[ (]+(?:(?:KeyboardInterrupt|SystemExit|[\w.]*CancelledError)[, )]*)+(?:as \w+)?:`)
)

// uncaughtInPython returns the exception that ended a Python program; empty if there is none.
//
// A program that logs an exception and exits prints the same as one that dies of it. But a traceback starts at the
// frame that caught the exception, so an uncaught one starts at the script's top level, outside any handler's reach.
func uncaughtInPython(output []string, status int, dir string) string {
	header := len(output) - 1
	for header >= 0 && !tracebackHeader.MatchString(output[header]) {
		header--
	}
	if header < 0 {
		return ""
	}
	var lines []string
	for _, line := range output[header+1:] {
		// An exception group is drawn with a margin.
		lines = append(lines, strings.TrimPrefix(line, "  | "))
	}
	last := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, " ") })
	if last < 1 {
		return ""
	}
	frame := outermostFrame.FindStringSubmatch(lines[0])
	if frame == nil {
		return ""
	}
	file := frame[1]
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	number, _ := strconv.Atoi(frame[2]) // they are digits
	source, err := os.ReadFile(file)
	switch isLast := last == len(lines)-1; {
	case status != 1 && !isLast:
		return ""
	case frame[3] != "<module>":
	case err != nil && (status != 1 || !isLast), isHandled(strings.Split(string(source), "\n"), number):
		return ""
	}
	return strings.TrimSpace(lines[last])
}

// isHandled reports whether a line of Python, counted from 1, is in a try statement that may catch an error.
func isHandled(source []string, number int) bool {
	if number < 1 || number > len(source) {
		return false
	}
	depth := indentOf(source[number-1]) + 1
	for i := number - 1; i >= 0; i-- {
		if indent := indentOf(source[i]); indent >= 0 && indent < depth {
			if depth = indent; strings.HasPrefix(source[i][indent:], "try:") && catches(source[i+1:], indent) {
				return true
			}
		}
	}
	return false
}

// catches reports whether the rest of a try statement has a handler for errors that does not raise them again.
func catches(rest []string, depth int) bool {
	inHandler, body := false, 0
	for _, line := range rest {
		switch indent, code := indentOf(line), strings.TrimSpace(line); {
		case indent < 0:
		case indent > depth:
			// Only the handler's own level counts, as a deeper raise depends on a condition.
			body = cmp.Or(body, indent)
			inHandler = inHandler && (code != "raise" || indent > body)
		case inHandler || indent < depth || !exceptClause.MatchString(code):
			return inHandler
		default:
			inHandler, body = !interruptClause.MatchString(code), 0
		}
	}
	return inHandler
}

// indentOf is negative for a line with no code.
func indentOf(line string) int {
	if code := strings.TrimSpace(line); code == "" || code[0] == '#' {
		return -1
	}
	return len(line) - len(strings.TrimLeft(line, " \t"))
}
