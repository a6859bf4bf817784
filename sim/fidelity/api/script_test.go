package api_test

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
)

// The verbs of a script that are not HTTP methods. testdata/scripts/README.md has the format.
const (
	verbWatch         = "watch"
	verbWatchMetadata = "watch-metadata"
	verbCompact       = "compact"
	verbAwait         = "await"
	verbEdit          = "EDIT"
	verbMetadata      = "METADATA"
	verbTable         = "TABLE"
	verbMerge         = "MERGE"
	verbStrategic     = "STRATEGIC"
	verbJSONPatch     = "JSONPATCH"
	verbApply         = "APPLY"
)

var patchTypes = map[string]types.PatchType{
	verbMerge: types.MergePatchType, verbStrategic: types.StrategicMergePatchType, verbJSONPatch: types.JSONPatchType,
	verbApply: types.ApplyYAMLPatchType,
}

// A step is one request.
type step struct {
	// code is the status that both servers must give, or 0 for any.
	code             int
	verb, path, body string
}

func (s step) isWatch() bool { return s.verb == verbWatch || s.verb == verbWatchMetadata }

// isLandmark reports whether the step makes an object that watches start with, or are read up to.
func (s step) isLandmark() bool {
	return s.verb == http.MethodPost && (strings.Contains(s.body, "$ns-first") || strings.Contains(s.body, "$ns-last"))
}

func (s step) String() string {
	line := strings.TrimSpace(s.verb+" "+s.path) + "\n"
	if s.code != 0 {
		line = fmt.Sprint(s.code, " ", line)
	}
	for text := range strings.Lines(s.body) {
		line += "  " + strings.TrimSuffix(text, "\n") + "\n"
	}
	return line
}

// A sequence is played in a namespace of its own.
type sequence struct {
	steps    []step
	protobuf bool
}

// String gives a script.
func (q sequence) String() string {
	var text strings.Builder
	if q.protobuf {
		text.WriteString("# seen in protobuf\n")
	}
	for _, s := range q.steps {
		text.WriteString(s.String())
	}
	return text.String()
}

func readScript(file string) []step {
	text, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	return parseScript(string(text))
}

func parseScript(text string) (steps []step) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || line[0] == '#':
		case line[0] == ' ':
			Expect(steps).NotTo(BeEmpty(), "a body comes before any request: %s", line)
			steps[len(steps)-1].body += strings.TrimPrefix(line, "  ")
		default:
			code, err := strconv.Atoi(words[0])
			if err == nil {
				words = words[1:]
			}
			words = append(words, "", "")
			steps = append(steps, step{code: code, verb: words[0], path: words[1]})
		}
	}
	return steps
}
