package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/reports/store"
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
	Output   string      `xml:"system-out,omitempty"`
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

// className has no dots, since Jenkins takes all before the last one for a package.
func className(name string) string { return strings.ReplaceAll(name, ".", "_") }

func (r Run) caseName() string { return fmt.Sprintf("%s (seed %d)", r.Scenario, r.Seed) }

// CheckJUnit returns an error unless the junit.xml in a folder has the report's runs, and the same ones as failures.
func (r *Report) CheckJUnit(dir string) error {
	path := filepath.Join(dir, store.JUnit)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct {
		Cases []junitCase `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal(data, &file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for i, run := range r.Runs {
		if i >= len(file.Cases) || file.Cases[i].Name != run.caseName() ||
			(file.Cases[i].Failure != nil) != (run.Verdict == Fail) {
			return fmt.Errorf("%s: it does not agree with report.json on %s", path, run.caseName())
		}
	}
	return nil
}

// junit shows an inconclusive run as an error: as a skip it would leave a dashboard green.
func (r *Report) junit() ([]byte, error) {
	suite := junitSuite{Name: r.Target + " on " + r.Cluster, Failures: r.Count(Fail),
		Errors: r.Count(Error) + r.Count(Inconclusive), Skipped: r.Count(Skip)}
	class, total := className(r.Target)+"."+className(r.Cluster), 0.0
	if r.certificate != nil {
		suite.Output = r.certificate.String()
	}
	suite.Output += r.Warnings().String()
	for _, run := range r.Runs {
		c := junitCase{Name: run.caseName(), Class: cmp.Or(className(run.Cell), class)}
		c.Time = fmt.Sprintf("%.3f", run.Seconds)
		switch run.Verdict {
		case Fail:
			c.Failure = &junitProblem{Message: firstLine(run.Reason), Text: run.String()}
			if len(run.Violations) > 0 {
				c.Failure.Type, c.Failure.Message = run.Violations[0].Invariant, run.Violations[0].Message
			}
		case Error, Inconclusive:
			c.Error = &junitProblem{Type: string(run.Verdict), Message: firstLine(run.Reason), Text: run.Reason}
		case Pass:
			if len(run.Waived)+len(run.Warnings) > 0 {
				c.Output = run.String()
			}
		case Skip:
			c.Skipped = &junitProblem{Message: firstLine(run.Reason)}
			if run.CutShort() {
				c.Skipped.Text = run.String()
			}
		}
		suite.Cases, total = append(suite.Cases, c), total+run.Seconds
	}
	if r.Error != "" {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: "the harness", Class: class, Time: "0",
			Error: &junitProblem{Type: string(Error), Message: r.Error}})
	}
	r.addCellCases(&suite)
	suite.Tests, suite.Time = len(suite.Cases), fmt.Sprintf("%.3f", total)
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + inert.Text(string(data)) + "\n"), err
}
