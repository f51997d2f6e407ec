package reports_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/reconsim/reconsim/reports"
)

func TestSARIFFitsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("testdata/sarif/sarif-schema-2.1.0.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	accepted := explained()
	accepted.SetKnown([]reports.KnownFinding{{Scenario: accepted.Name, ID: accepted.Findings[0].ID}})
	for name, r := range map[string]*reports.Report{
		"empty": reports.Collect(), "sample": sample(), "explained": explained(), "known": accepted, "question": hunted(1), "awkward": awkwardReport(),
	} {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(content(t, written(t, r), "report.sarif")))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(schema.Validate(log)).To(Succeed(), name)
	}
}

func TestSARIFMakesNoLinkOfUsersText(t *testing.T) {
	g, r := NewWithT(t), explained()
	r.Findings[0].Message, r.Findings[0].Source.File = `[click](1) {0} \`, "a:b/c d#.go"
	text := content(t, written(t, r), "report.sarif")
	var log struct {
		Runs []struct {
			Results []struct{ Message struct{ Text string } }
		}
	}
	g.Expect(json.Unmarshal([]byte(text), &log)).To(Succeed())
	g.Expect(log.Runs[0].Results[0].Message.Text).To(HavePrefix(`\[click\](1) {{0}} \\`))
	g.Expect(text).To(ContainSubstring(`"uri": "./a:b/c%20d%23.go"`))
}

func TestAnAnnotationIsOneCommandWhateverItsText(t *testing.T) {
	r := explained()
	r.Findings[0] = reports.Finding{Check: "a,b::c", Message: "100%0A\r\n::error::x", Source: reports.Source{File: "x,line=1.go", Line: 7}}
	NewWithT(t).Expect(content(t, written(t, r), "annotations.txt")).To(Equal(
		`::error title=reconsim a%2Cb%3A%3Ac,file=x%2Cline=1.go,line=7::100%250A\r%0A::error::x%0AScenario: scale-up` + "\n"))
}
