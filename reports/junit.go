package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/inert"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit shows an inconclusive run as an error: as a skip it would leave a dashboard green.
func (r *Report) junit() ([]byte, error) {
	suite := junitSuite{Name: r.Target + " on " + r.Cluster, Failures: r.Count(Fail), Errors: r.Count(Error) + r.Count(Inconclusive), Skipped: r.Count(Skip)}
	class, total := r.Target+"."+r.Cluster, 0.0
	for _, run := range r.Runs {
		c := junitCase{Name: fmt.Sprintf("%s (seed %d)", run.Scenario, run.Seed), Class: cmp.Or(run.Cell, class), Time: fmt.Sprintf("%.3f", run.Seconds)}
		headline, _, _ := strings.Cut(run.Reason, "\n")
		switch run.Verdict {
		case Fail:
			c.Failure = &junitProblem{Message: headline, Text: run.String()}
			if len(run.Violations) > 0 {
				c.Failure.Type, c.Failure.Message = run.Violations[0].Invariant, run.Violations[0].Message
			}
		case Error, Inconclusive:
			c.Error = &junitProblem{Type: string(run.Verdict), Message: headline, Text: run.Reason}
		case Pass:
			if len(run.Waived) > 0 {
				c.Output = run.String()
			}
		case Skip:
			c.Skipped = &junitProblem{Message: headline}
		}
		suite.Cases, total = append(suite.Cases, c), total+run.Seconds
	}
	if r.Error != "" {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: "the harness", Class: class, Time: "0", Error: &junitProblem{Type: string(Error), Message: r.Error}})
	}
	r.addCellCases(&suite)
	suite.Tests, suite.Time = len(suite.Cases), fmt.Sprintf("%.3f", total)
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + inert.Text(string(data)) + "\n"), err
}
