// Package webpage makes HTML files that need no other file, and that a browser keeps off the network.
package webpage

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/seatrial/seatrial/internal/inert"
)

var (
	//go:embed frame.html
	frame string
	//go:embed base.css
	baseStyle string
)

// Layout is one kind of page.
type Layout struct {
	body                  *template.Template
	style, script, policy string
}

// New takes the template of a page's body, and the only style and script that the page will be allowed to use.
// New panics if the template does not parse.
func New(body, style, script string) *Layout {
	// A browser hashes the text after it has normalised line ends, which a checkout may have changed.
	unix := strings.NewReplacer("\r\n", "\n")
	l := &Layout{body: template.Must(template.New("body").Parse(unix.Replace(body))),
		style: unix.Replace(baseStyle + style), script: unix.Replace(script)}
	l.policy = fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
		hash(l.style), hash(l.script))
	return l
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Attachment is data for the script, which finds it in base64 as the text of the element with that ID.
type Attachment struct {
	ID   string
	Data []byte
}

// Render returns the whole file.
func (l *Layout) Render(title string, view any, attachments ...Attachment) ([]byte, error) {
	var body strings.Builder
	if err := l.body.Execute(&body, view); err != nil {
		return nil, err
	}
	var attached bytes.Buffer
	for _, a := range attachments {
		fmt.Fprintf(&attached, "<script type=\"application/octet-stream\" id=\"%s\">%s</script>\n", html.EscapeString(a.ID),
			base64.StdEncoding.EncodeToString(a.Data))
	}
	return fmt.Appendf(nil, frame, l.policy, html.EscapeString(inert.Text(title)), l.style, inert.Text(body.String()),
		&attached, l.script), nil
}
