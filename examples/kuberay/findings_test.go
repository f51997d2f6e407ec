package kuberay_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// twoHeads matches the messages of the known finding that any workload can meet. README.md explains it.
var twoHeads = regexp.MustCompile("head pods found|found multiple heads")

// suspendedWithPods reports whether a finding is the known one about a suspension, which README.md explains too.
func suspendedWithPods(f reports.Finding) bool {
	return f.Check == "divergence" && strings.HasPrefix(f.Message, "Pod ") && strings.Contains(f.Message, "is left at the end") &&
		slices.ContainsFunc(f.Story, func(l reports.Line) bool { return l.Actor == "user" && strings.Contains(l.Text, "spec.suspend") })
}

// explore is sim.Test, except that it lets the known findings pass.
func explore(t *testing.T, config sim.Config, steps ...sim.Step) {
	g := NewWithT(t)
	report, err := sim.Explore(t.Context(), config, steps...)
	g.Expect(err).NotTo(HaveOccurred())
	t.Log(report)
	g.Expect(report.Verdict).NotTo(Equal(reports.Inconclusive))
	for _, finding := range report.Findings {
		if finding.Undisturbed || !twoHeads.MatchString(finding.Message) && !suspendedWithPods(finding) {
			t.Errorf("a finding that has not been judged: %s: %s", finding.Check, finding.Message)
		}
	}
}

func replay(t *testing.T, file string) *reports.Report {
	config := configure(t)
	config.ReplayFile = file
	report, err := sim.Explore(t.Context(), config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func TestLostReplyLeavesTwoHeads(t *testing.T) {
	NewWithT(t).Expect(replay(t, "testdata/two-heads.replay.json")).To(matchers.HaveFinding("error-loop", MatchRegexp(twoHeads.String())))
}

func TestLostReplyDeletesAWorkerTooMany(t *testing.T) {
	NewWithT(t).Expect(replay(t, "testdata/worker-too-many.replay.json")).To(matchers.HaveFinding("divergence", ContainSubstring("2 × Pod")))
}
