package reports

import (
	"fmt"
	"html"
	"unicode/utf8"

	"github.com/seatrial/seatrial/internal/inert"
)

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[2]s">
  <title>%[2]s</title>
  <clipPath id="corners"><rect width="%[1]d" height="20" rx="3"/></clipPath>
  <g clip-path="url(#corners)">
    <rect width="%[1]d" height="20" fill="%[3]s"/>
    <rect width="%[4]d" height="20" fill="#444"/>
  </g>
  <g fill="#fff" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="11" text-anchor="middle">
    <text x="%[5]d" y="14">%[6]s</text>
    <text x="%[7]d" y="14">%[8]s</text>
  </g>
</svg>
`

// Badge is the score as an SVG image. Its title says what was certified, and where.
func (c *Certificate) Badge() []byte {
	// The font is of fixed width, so that the size follows from the number of letters.
	width := func(text string) int { return 7*utf8.RuneCountInString(text) + 12 }
	escape := func(text string) string { return html.EscapeString(inert.Text(oneLine(text))) }
	colour := map[Score]string{Success: "#2e7d32", Partial: "#9a6700", Failure: "#c62828"}[c.Score]
	label, score := "seatrial "+c.Profile, string(c.Score)
	title := score + ": " + c.subject()
	left, right := width(label), width(score)
	return fmt.Appendf(nil, badgeSVG, left+right, escape(title), colour, left, left/2, escape(label),
		left+right/2, escape(score))
}
