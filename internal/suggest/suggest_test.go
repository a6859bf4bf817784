package suggest

import (
	"strings"
	"testing"
)

func TestUnknown(t *testing.T) {
	few, many := []string{"scale", "settle", "at"},
		strings.Fields("aaaa bbbb cccc dddd eeee ffff gggg hhhh iiii jjjj kkkk")
	for _, c := range []struct {
		name    string
		choices []string
		want    string
	}{
		{"sacle", few, `unknown step "sacle"; did you mean "scale"?`},
		{"SETTLE", few, `unknown step "SETTLE"; did you mean "settle"?`},
		{"by", few, `unknown step "by"; the choices are scale, settle, at`},
		{"", few, `unknown step ""; the choices are scale, settle, at`},
		{"zzzz", many, `unknown step "zzzz"`},
		{"a\x1b[2J", nil, `unknown step "a\x1b[2J"`},
		{strings.Repeat("é", 500), nil, `unknown step "` + strings.Repeat("é", 60) + `"`},
	} {
		if got := Unknown("step", c.name, c.choices).Error(); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
