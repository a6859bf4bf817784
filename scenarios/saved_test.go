package scenarios

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

const clean = head + `about: Café 😀
compare: true
steps:
  - create: 3
  - crashloop: {member: 1, for: 5s}
  - partition: {member: 2, for: 5s}
  - settle
`

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func with(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := Parse("f", []byte(clean))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF":                 with("\n", "\r\n"),
		"CR":                   with("\n", "\r"),
		"byte order mark":      "\uFEFF" + clean,
		"UTF-16 from Windows":  inUTF16("\uFEFF"+with("\n", "\r\n"), binary.LittleEndian),
		"UTF-16, big-endian":   inUTF16("\uFEFF"+clean, binary.BigEndian),
		"comments":             "# first\n" + with("\n", "  # why\n"),
		"empty documents":      "---\n---\n" + clean + "...\n---\n# nothing\n",
		"an anchor and merge":  with("{member: 1", "&fault {member: 1", "{member: 2, for: 5s}", "{<<: *fault, member: 2}"),
		"quoted values":        with("3", `"3"`, "true", `"true"`, "5s", "'5s'"),
		"a boolean's case":     with("true", "TRUE"),
		"tabs between words":   with(": ", ":\t"),
		"no indent, no ending": strings.TrimSpace(with("  - ", "- ")),
		"JSON": `{"$schema":"scenario.json","apiVersion":"seatrial.dev\/v1","kind":"Scenario","name":"x","about":"Caf\u00e9 \ud83d\ude00","compare":true,
	"steps":[{"create":3},{"crashloop":{"member":1,"for":"5s"}},{"partition":{"member":2,"for":"5s"}},{"settle":null}]}`,
	} {
		file := filepath.Join(t.TempDir(), "my scenario (1).yaml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(file)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestSlipsAreNamedAllAtOnce(t *testing.T) {
	for text, want := range map[string]string{
		with("kind: Scenario", "kind: scenario", "name", "Name", "create", "Create", "member: 1", "member: 1, member: 2", "2, for: 5s", "2, for: 5S"): `f:2: kind is "scenario", but "Scenario" is needed here
f:3: unknown key "Name"; did you mean "name"?
f:7: unknown step "Create"; did you mean "create"?
f:8: "member" is given twice; the first is on line 8
f:9: for must be a positive duration with its unit, such as 30s, not "5S"`,
		with("name: x", "colour: x"):      "f:1: the file needs \"name\"\nf:3: unknown key \"colour\"; the choices are apiVersion, kind, $schema, name, about, needs, seed, compare, steps",
		with("name: x", "\u200bname: x"):  "f:3: a key starts or ends with a no-break or invisible space, as text from a web page may; YAML needs plain spaces",
		with("create: ", "create:\u00a0"): "f:7: the line has a no-break space, as text from a web page may; YAML needs plain spaces",
		with("3", "99999999999999999999"): "f:7: create is larger than the limit of 2147483647",
		clean + "    - heal":              "f:10: the line after settle is indented further, so YAML joins the two",
	} {
		if _, err := Parse("f", []byte(text)); fmt.Sprint(err) != want {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestAnySeedIsReadBack(t *testing.T) {
	for _, seed := range []int64{-5, 1 << 62} {
		saved := Scenario{Name: "x", Seed: seed, Steps: []Step{{Create: new(1)}}}
		if got, err := Parse("f", saved.YAML()); err != nil || got.Seed != seed {
			t.Errorf("the seed %d gave %v, %v", seed, got, err)
		}
	}
}
