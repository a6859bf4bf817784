package yamlfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func asJSON(text string) string {
	root, err := ParseOne("f", []byte(text))
	if err != nil {
		return err.Error()
	}
	data := root.JSON()
	if err := root.Err(); err != nil {
		return err.Error()
	}
	return string(data)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFa: 1\r\nb: x\r\n":                    `{"a":1,"b":"x"}`,
		"\xff\xfea\x00:\x00 \x00\xe9\x00":           `{"a":"é"}`,
		"\xfe\xff\x00a\x00:\x00 \x00\xe9":           `{"a":"é"}`,
		"---\n# nothing\n---\na: 1\n...\n":          `{"a":1}`,
		`{a: yes, b: "yes", c: off, d: 2024-01-02}`: `{"a":true,"b":"yes","c":false,"d":"2024-01-02"}`,
		"a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}":     `{"a":{"p":1,"q":2},"b":{"p":1,"q":3}}`,
		"\uFEFF---\n\uFEFF---\n\uFEFFa: 1":          `{"a":1}`,
		"%YAML 1.2\n---\na: 1":                      `{"a":1}`,
		"a:\t1\t# tabs that do not indent":          `{"a":1}`,
		"{\n\t\"a\":[1,\n\t\t2]\n}":                 `{"a":[1,2]}`,
		`{"a":"\ud83d\ude00 a\/b \\ud83d\\/"}`:      `{"a":"😀 a/b \\ud83d\\/"}`,
		`{a: "“b”", c: say “d”}`:                    `{"a":"“b”","c":"say “d”"}`,
		"<<: [{p: 1}, {p: 2, q: 2}]":                `{"p":1,"q":2}`,
		`{é: "! a", b: !!str 1, c: a ! b}`:          `{"b":"1","c":"a ! b","é":"! a"}`,
	} {
		if got := asJSON(text); got != want {
			t.Errorf("%q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	const (
		tagged = `a value starts with "!", which YAML reads as a tag; put the value in quotes`
		unseen = " starts or ends with a no-break or invisible space, as text from a web page may; YAML needs plain spaces"
		zero   = "the line has a zero byte, so this is not text in UTF-8; save the file as UTF-8"
	)
	for text, want := range map[string]string{
		"# only this\n":                           "f:1: the file is empty",
		"a: 1\n---\nb: 2":                         "f:3: a second document; give each its own file",
		"a: 1\nb: 2\na: 3":                        `f:3: "a" is given twice; the first is on line 1`,
		"a:\n  b: 1\n\tc: 2":                      "f:3: the line is indented with a tab; YAML needs spaces",
		"a: 1\nb: caf\xe9\nc: 1":                  "f:2: the line is not valid UTF-8; save the file as UTF-8",
		"a: 1\nb: \x00\nc: 1":                     "f:2: " + zero,
		"a: 1\nb:\n  - x\n  - {y: 1\nc: 1":        "f:4: not valid YAML: did not find expected ',' or '}'",
		"a: 1\nb:\n  c: 1\n  d: 1\n e: 1\n":       "f:5: not valid YAML: did not find expected key; check the indentation, and the colon after each key",
		"a: 1\nb: x ? y : z":                      "f:2: not valid YAML: mapping values are not allowed in this context; put the whole value in quotes",
		"a: 1\nb: [x, --in=${NAME}]":              "f:2: not valid YAML: did not find expected ',' or ']'; put the whole value in quotes",
		"a: 1\nb: *hunter2":                       `f:2: a value starts with "*", and no anchor has that name; put the value in quotes`,
		"a: !!int hunter2":                        "f:1: a value does not fit its tag !!int",
		"a: !x y":                                 "f:1: " + tagged,
		"\uFEFFé: ! y":                            "f:1: " + tagged,
		"a: 1\rb: ! y\r":                          "f:2: " + tagged,
		"```yaml\na: 1\n```":                      "f:1: the line is a Markdown fence; remove it",
		"a:\u00a01\nb: 2":                         "f:1: " + noBreakSpace,
		"a: 1\nb:\u00a02\nc: 3":                   "f:2: " + noBreakSpace,
		"a: .inf":                                 "f:1: JSON cannot hold this number; put the value in quotes",
		"<<: 3":                                   `f:1: "<<" can merge only mappings`,
		"a: {{ .Values.a }}":                      "f:1: a key must be a single value, not a mapping; render a template first, or put the value in quotes",
		"\xff\xfe\x00\x00a\x00\x00\x00":           "f:1: " + zero,
		"a\x00:\x00 \x00b\x00":                    "f:1: " + zero,
		"\uFEFFa: 1\nb: caf\xe9":                  "f:2: the line is not valid UTF-8; save the file as UTF-8",
		"a: &x ! y":                               "f:1: " + tagged,
		"a: “orders:2”":                           "f:1: a value is in curly quotes, as a word processor makes them; YAML needs straight ones",
		"a: x\u00a0":                              "f:1: a value" + unseen,
		"a:\n\u00a0\u00a0b: 1":                    "f:2: a key" + unseen,
		"a:\n-\tb":                                `f:2: a tab follows the "-"; YAML needs a space`,
		`a: "C:\Users\me"`:                        "f:1: in double quotes a backslash starts an escape; write two, or use single quotes",
		"{\n  \"a\": 1,\n  // why\n  \"b\": 2\n}": `f:3: a comment must start with "#", in JSON too`,
		"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n": "f:2: the file has a merge conflict; resolve it",
	} {
		if got := asJSON(text); got != want {
			t.Errorf("%.60q:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "big"), []byte(strings.Repeat("#", MaxFile+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"big":  "big: the file is larger than the limit of 1 MiB",
		"none": "none: no such file or directory",
		".":    ".: this is a folder, and a file is needed",
	} {
		if _, err := Read(name, func() (fs.File, error) { return os.DirFS(dir).Open(name) },
			MaxFile); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
