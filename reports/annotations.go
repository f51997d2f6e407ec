package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/plain"
)

// A notice is a finding as it is shown on its line in a pull request.
type notice struct {
	Finding
	scenario string
	// level is SARIF's: "error", "warning" or "note".
	level string
}

// notices leaves out expected findings and warnings, which ask nothing of a reviewer.
func (r *Report) notices() []notice {
	var all []notice
	for _, c := range r.campaigns() {
		for _, f := range c.Findings {
			if f.Known {
				all = append(all, notice{f, c.Name, "note"})
			} else if !f.Expected {
				all = append(all, notice{f, c.Name, "error"})
			}
		}
		for _, f := range c.Unfinished {
			all = append(all, notice{f, c.Name, "warning"})
		}
		for _, f := range c.Questions {
			all = append(all, notice{f, c.Name, "note"})
		}
	}
	return all
}

func (n notice) text() string {
	var lines []string
	for _, part := range []fact{
		{"", n.Message}, {"Cause: ", n.Cause.explanation()}, {"Scenario: ", n.scenario},
		{"If this is intended, accept it with: ", n.Accept}, {"Repeat: ", n.Repeat},
	} {
		if part.Value != "" {
			lines = append(lines, part.Label+plain.Text(part.Value))
		}
	}
	return strings.Join(lines, "\n")
}

var (
	annotationLevels  = map[string]string{"error": "error", "warning": "warning", "note": "notice"}
	annotationText    = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationSetting = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// renderAnnotations writes a workflow command of GitHub Actions for each finding that is not known.
func renderAnnotations(r *Report) ([]byte, error) {
	var out []byte
	for _, n := range slices.DeleteFunc(r.notices(), func(n notice) bool { return n.Known }) {
		settings := "title=" + annotationSetting.Replace("reconsim "+plain.Line(n.Check))
		if n.Source.File != "" {
			settings += fmt.Sprintf(",file=%s,line=%d", annotationSetting.Replace(plain.Line(n.Source.File)), max(n.Source.Line, 1))
		}
		out = fmt.Appendf(out, "::%s %s::%s\n", annotationLevels[n.level], settings, annotationText.Replace(n.text()))
	}
	return out, nil
}
