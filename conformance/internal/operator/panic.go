package operator

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const (
	// observed starts what apimachinery and controller-runtime log when they recover a panic.
	observed = "Observed a panic"
	// stackWithin leaves room for a message of many lines, and for the runtime's own stack.
	stackWithin = 100
	inQuotes    = `(?:[^"\\]|\\.)*`
)

var (
	stackHeader = regexp.MustCompile(`^goroutine \d+ (?:\w+=\S+ )*\[`)

	// logged finds those words only at the start of an entry's own message: after klog's header,
	// the key of a structured logger, or the columns of a console logger.
	logged = regexp.MustCompile(
		`(?:^[IWEF]\d{4} [^\]]*\] |\b(?:msg|message)"?[=:] ?|^(?:[^"]*(?:\S\t|\b(?:ERROR|ERR|INFO) +))?)` +
			`("` + observed + inQuotes + `"|` + observed + `[^\t\r\n]*)`)
	// Older versions put the value into the message, and newer ones into a field.
	valueInMessage = regexp.MustCompile(`^` + observed + `(?: in reconciler| in webhook)?: (.*)`)
	bareMessage    = regexp.MustCompile(`^` + observed + `(?:$| \w+=)`)
	valueInField   = regexp.MustCompile(`(?:"panic"[=:] ?| panic=)("` + inQuotes + `"|[^\s"<]*)`)
)

// PanicIn returns the message of the panic or fatal error that a line of a log announces.
// Any program can start a line as the Go runtime does, so a caller should see that a stack follows.
func PanicIn(line []byte) (string, bool) {
	if message, ok := fatalIn(line); ok {
		return message, true
	}
	return recoveredIn(line)
}

func fatalIn(line []byte) (string, bool) {
	for _, prefix := range []string{"panic: ", "fatal error: "} {
		if message, ok := bytes.CutPrefix(line, []byte(prefix)); ok {
			return string(bytes.TrimSpace(message)), true
		}
	}
	// The runtime reports a fatal signal in C code, or one that was sent, in this way and then exits with 2.
	if bytes.HasPrefix(line, []byte("SIG")) {
		for signal, name := range fatalSignals {
			if bytes.HasPrefix(line, []byte(name+": ")) {
				return fatalSignal(signal)
			}
		}
	}
	return "", false
}

func recoveredIn(line []byte) (string, bool) {
	if !bytes.Contains(line, []byte(observed)) {
		return "", false
	}
	entry := logged.FindSubmatch(line)
	if entry == nil {
		return "", false
	}
	message := unquoted(entry[1])
	if value := valueInMessage.FindStringSubmatch(message); value != nil {
		return strings.TrimSpace(value[1]), true
	}
	if value := valueInField.FindSubmatch(line); value != nil && bareMessage.MatchString(message) {
		return cmp.Or(unquoted(value[1]), "see its log"), true
	}
	return "", false
}

func unquoted(text []byte) string {
	if plain, err := strconv.Unquote(string(text)); err == nil {
		return plain
	}
	return strings.Trim(string(text), `"`)
}
