package fields

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
)

// drawn are the values for one field.
type drawn struct {
	values  []any
	choices bool
	cost    int
}

// marker is a word that stands nowhere else, so that it can be followed into the children. It is valid as a name.
func marker(path string, n int) string {
	return fmt.Sprintf("st%04x%c", crc32.ChecksumIEEE([]byte(path))&0xffff, 'a'+n)
}

// two draws a first value, and a second to change it to.
func two(path string, value func(marker string, n int) any) []any {
	return []any{value(marker(path, 0), 0), value(marker(path, 1), 1)}
}

// draw returns no values for a field that is changed through the fields below it. current is the resource's own value.
func draw(s *schema, path string, current any) drawn {
	if example := exampleFor(s); example != nil {
		if hasAll(s, keySelector) {
			return drawn{values: two(path, example), cost: costOfReference}
		}
		return drawn{values: two(path, example), cost: -1}
	}
	if current == nil && s.Default != nil {
		_ = json.Unmarshal(s.Default.Raw, &current) // the API server has checked it
	}
	switch {
	case len(s.Enum) > 0:
		return drawEnum(s, current)
	case s.Type == "boolean" && current != nil:
		return drawn{values: []any{current != true}}
	case s.Type == "boolean":
		return drawn{values: []any{true, false}, choices: true}
	case volumeSize.MatchString(path) && (s.XIntOrString || s.Type == "string" || s.Type == "integer"):
		return drawn{}
	case s.Type == "integer", s.Type == "number", s.XIntOrString && s.Pattern == "":
		return drawNumber(s, path, current)
	case s.Type == "string", s.XIntOrString:
		return drawText(s, path)
	case itemsOf(s) != nil:
		return drawList(itemsOf(s), path, current)
	case len(s.Properties) > 0:
		return drawn{}
	}
	return drawMap(s, path, current)
}

func drawEnum(s *schema, current any) drawn {
	const most = 4
	d := drawn{choices: true}
	for _, choice := range s.Enum {
		var value any
		if json.Unmarshal(choice.Raw, &value) == nil && value != nil && value != "" && len(d.values) < most &&
			fmt.Sprint(value) != fmt.Sprint(current) {
			d.values = append(d.values, value)
		}
	}
	return d
}

func drawNumber(s *schema, path string, current any) (d drawn) {
	from := int64(1)
	switch current := current.(type) {
	case int64:
		from = current
	case float64:
		from = int64(current)
	default:
		if strings.HasSuffix(strings.ToLower(path), "port") {
			from = 8470
		}
	}
	low, high := ptr.Deref(s.Minimum, 0), ptr.Deref(s.Maximum, math.Inf(1))
	from = int64(min(max(float64(from), low), high))
	for _, n := range []int64{from + 1, from + 2, from - 1, from - 2} {
		if len(d.values) < 2 && low <= float64(n) && float64(n) <= high {
			d.values = append(d.values, n)
		}
	}
	return d
}

// forms are those that a text may need, with the names or formats that ask for each. A "*" stands for the marker.
var forms = []struct {
	asks   *regexp.Regexp
	values [2]string
}{
	{regexp.MustCompile(`(?i)pullPolicy$`), [2]string{"Always", "IfNotPresent"}},
	{regexp.MustCompile(`(?i)dnsPolicy$`), [2]string{"ClusterFirstWithHostNet", "ClusterFirst"}},
	{regexp.MustCompile(`(?i)service\.?(spec\.)?type$`), [2]string{"NodePort", "ClusterIP"}},
	{regexp.MustCompile(`(?i)(interval|timeout|period|retention|duration|delay|ttl)$`), [2]string{"31s", "47s"}},
	{regexp.MustCompile(`(?i)(url|uri|endpoint)s?$`), [2]string{"http://*.invalid", "http://*.invalid"}},
	{regexp.MustCompile(`(?i)(path|dir|directory)s?$`), [2]string{"/*", "/*"}},
	{regexp.MustCompile(`(?i)(cidr|sourceRange)s?$`), [2]string{"192.0.2.0/25", "192.0.2.128/25"}},
	{regexp.MustCompile(`(IPs?|\.ip|ipv4)$`), [2]string{"192.0.2.1", "192.0.2.2"}},
	{regexp.MustCompile(`date-time$`), [2]string{"2000-01-01T00:00:00Z", "2000-01-02T00:00:00Z"}},
	{regexp.MustCompile(`(?i)cpu$`), [2]string{"110m", "120m"}},
	{regexp.MustCompile(`(?i)(memory|heap|size)$`), [2]string{"300Mi", "400Mi"}},
	{regexp.MustCompile(`(?i)(schedule|cron)$`), [2]string{"0 1 1 7 0", "0 2 1 7 0"}},
	{regexp.MustCompile(``), [2]string{"*", "*"}},
	{regexp.MustCompile(`^$`), [2]string{"2", "3"}},
	{regexp.MustCompile(`^$`), [2]string{"300MB", "400MB"}},
	{regexp.MustCompile(`^$`), [2]string{"20%", "30%"}},
}

// costOfReference puts late a field whose marker names an object that does not exist, since that seldom settles.
const costOfReference = 2

var refersElsewhere = regexp.MustCompile(`(?i)(secret|configMap|ref|class|account|scheduler|node)(s|Name|\.name)?$`)

func drawText(s *schema, path string) (d drawn) {
	name := strings.Join(fieldpath.Names(path), ".")
	if refersElsewhere.MatchString(name) {
		d.cost = costOfReference
	}
	// A pattern that Go cannot read is left to the API server.
	pattern, err := regexp.Compile(s.Pattern)
	fits := func(value any) bool {
		text := fmt.Sprint(value)
		return (err != nil || pattern.MatchString(text)) && int64(len(text)) >= ptr.Deref(s.MinLength, 0) &&
			int64(len(text)) <= ptr.Deref(s.MaxLength, math.MaxInt64)
	}
	for _, unasked := range []bool{false, true} {
		for _, form := range forms {
			if !unasked && !form.asks.MatchString(name) && (s.Format == "" || !form.asks.MatchString(s.Format)) {
				continue
			}
			d.values = two(path, func(marker string, n int) any { return strings.ReplaceAll(form.values[n], "*", marker) })
			if fits(d.values[0]) {
				return d
			}
		}
	}
	return drawn{}
}

// drawList adds one item to those that the resource has.
func drawList(item *schema, path string, current any) drawn {
	own, _ := current.([]any)
	d := draw(item, path+"[0]", nil)
	for i, value := range d.values {
		d.values[i] = append(slices.Clone(own), value)
	}
	return d
}

// drawMap adds one key. Labels, annotations and settings reach a child more often than most fields.
func drawMap(s *schema, path string, current any) drawn {
	own, _ := current.(map[string]any)
	value := func(marker string, _ int) any { return marker }
	switch others := s.AdditionalProperties; {
	case others != nil && others.Schema != nil && (others.Schema.Type != "string" || others.Schema.Pattern != ""):
		value = func(marker string, _ int) any { return leastValue(others.Schema, path+"."+marker) }
	case others == nil && !ptr.Deref(s.XPreserveUnknownFields, false):
		return drawn{}
	}
	return drawn{cost: -1, values: two(path, func(marker string, n int) any {
		mapping := map[string]any{marker: value(marker, n)}
		maps.Copy(mapping, own)
		return mapping
	})}
}
