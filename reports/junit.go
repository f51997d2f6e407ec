package reports

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"

	"github.com/reconsim/reconsim/internal/plain"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Case       junitCase       `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// renderJUnit makes one test case of each campaign, so that a case keeps its
// name, and its history in CI, whatever is found. Inconclusive is an error.
func renderJUnit(r *Report) ([]byte, error) {
	all := junitSuites{Name: "reconsim"}
	for _, c := range r.campaigns() {
		suite := newJUnitSuite(c)
		all.Suites = append(all.Suites, suite)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}

func newJUnitSuite(r *Report) junitSuite {
	name := plain.Line(cmp.Or(r.Name, "campaign"))
	suite := junitSuite{
		Name:        name,
		junitCounts: junitCounts{Tests: 1},
		Properties: []junitProperty{
			{"seed", strconv.FormatUint(r.Seed, 10)}, {"runs", strconv.Itoa(r.Runs)}, {"digest", r.Digest},
		},
		Case: junitCase{Name: name, Class: "reconsim"},
	}
	switch r.Verdict {
	case Passed:
		suite.Case.Output = r.String()
	case Inconclusive:
		suite.Errors, suite.Case.Error = 1, newJUnitProblem(r)
	default:
		suite.Failures, suite.Case.Failure = 1, newJUnitProblem(r)
	}
	return suite
}

func newJUnitProblem(r *Report) *junitProblem {
	cause := Finding{Check: string(r.Verdict), Message: r.summary()}
	for f := range r.All() {
		if f.fails() {
			cause = *f
			break
		}
	}
	return &junitProblem{Type: plain.Line(cause.Check), Message: plain.Line(cause.Message), Text: r.String()}
}
