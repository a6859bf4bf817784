package reports

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// hostile has "stray" wherever text could break out of its place.
const hostile = "</script></title><stray>\"'><stray a='\x1b[2J\x00\u0085\u202e\u2066\xff\r]]>--> | `stray` ``stray``\n```\n# stray\n\n[stray](x)\\"

const steering = "\x1b\x00\u0085\u202e\u2066\r"

func allHostile(text string, runs int) *Report {
	r := &Report{Target: text, Cluster: text, Kubernetes: text, Shard: text, Error: text}
	for i := range runs {
		name := fmt.Sprint(i/3, text)
		v := []Violation{{Invariant: name, Message: text, Waiver: text, Story: []Line{{Who: text, What: text}}}}
		run := Run{
			Scenario: name, Cell: fmt.Sprint(i%3, text), Verdict: []Verdict{Fail, Error, Skip}[i%3],
			Dir: "javascript:" + text, Reason: name,
			Needs: []string{text}, Waived: v, Clues: []string{text}, Judged: []string{name},
			NotJudged: map[string]string{name + "!": text},
			Warnings:  []Warning{{Kind: name, Message: text}}, NotExercised: []string{name + "?"},
		}
		if run.Verdict == Fail {
			run.Violations = v
		}
		r.Runs = append(r.Runs, run)
	}
	r.certificate = &Certificate{
		Score: Partial, Profile: text, Shortfalls: []string{text}, Settings: map[string]string{text: text},
		Sections: []Section{{Name: text, Scenarios: 1}}, NotExercised: []string{text},
	}
	return r
}

func TestNoOutputHasCharactersThatSteer(t *testing.T) {
	r, c := allHostile(hostile, 3),
		Certificate{Profile: hostile, Operator: Build{Name: hostile}, Shortfalls: []string{hostile}}
	outputs := map[string]string{"badge.svg": string(c.Badge()), "certificate": c.String(),
		"summary.md": string(r.markdown())}
	for name, render := range map[string]func() ([]byte, error){"index.html": r.overview, "junit.xml": r.junit} {
		data, err := render()
		if err != nil {
			t.Fatal(err)
		}
		outputs[name] = string(data)
	}
	outputs["warnings"] = r.Warnings().String()
	for _, run := range r.Runs {
		outputs["terminal"] += run.String()
	}
	for name, text := range outputs {
		if strings.ContainsAny(text, steering) || strings.ToValidUTF8(text, "") != text || !strings.Contains(text, "stray") {
			t.Errorf("%s: %q", name, text)
		}
	}
	for _, name := range []string{"junit.xml", "badge.svg"} {
		decoder := xml.NewDecoder(strings.NewReader(outputs[name]))
		for {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			if start, _ := token.(xml.StartElement); err != nil || start.Name.Local == "stray" {
				t.Fatalf("%s: %v in %s", name, err, outputs[name])
			}
		}
	}
}

func TestTextStaysTextInTheOverview(t *testing.T) {
	r := allHostile(hostile, 3)
	r.Runs[1].Dir = "../elsewhere"
	data, err := r.overview()
	if err != nil {
		t.Fatal(err)
	}
	page, err := html.Parse(strings.NewReader(string(data)))
	if err != nil {
		t.Fatal(err)
	}
	own, links := regexp.MustCompile(`^(\./javascript:\S+/index\.html|report\.json|certificate\.json|junit\.xml)$`), 0
	for node := range page.Descendants() {
		if node.Type == html.ElementNode && node.Data == "stray" {
			t.Error("text became an element")
		}
		for _, a := range node.Attr {
			if a.Key == "href" {
				if links++; !own.MatchString(a.Val) {
					t.Errorf("a link leads to %q", a.Val)
				}
			}
		}
	}
	if links <= 2 {
		t.Error("no run has a link")
	}
}

// withoutCode drops fenced blocks and code spans, by CommonMark's rules.
func withoutCode(markdown string) string {
	var prose strings.Builder
	ticks, fence := regexp.MustCompile("`+"), ""
	for line := range strings.Lines(markdown) {
		switch trimmed := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "```"):
			fence = ticks.FindString(line)
		default:
			from, open := 0, ""
			for _, at := range ticks.FindAllStringIndex(line, -1) {
				if row := line[at[0]:at[1]]; open == "" {
					prose.WriteString(line[from:at[0]])
					from, open = at[0], row
				} else if row == open {
					from, open = at[1], ""
				}
			}
			prose.WriteString(line[from:])
		}
	}
	return prose.String()
}

func TestTextStaysCodeInTheSummary(t *testing.T) {
	for _, text := range []string{hostile, "`stray", "stray`", "", strings.Repeat("`", 500) + "stray"} {
		prose := withoutCode(string(allHostile(text, 30).markdown()))
		if strings.Contains(prose, "stray") || strings.ContainsAny(prose, "`|<") ||
			!strings.HasSuffix(prose, "with timelines.\n") {
			t.Errorf("%q: outside the code there is\n%s", text, prose)
		}
	}
}

func TestTheSummaryFitsAComment(t *testing.T) {
	for _, text := range []string{strings.Repeat("é\x00", 2000), strings.Repeat("`", 4000)} {
		if summary := allHostile(text, 300).markdown(); len(summary) > 64<<10 ||
			!strings.Contains(string(summary), "- and 90 more") {
			t.Errorf("%d bytes, ending in %s", len(summary), summary[len(summary)-300:])
		}
	}
}
