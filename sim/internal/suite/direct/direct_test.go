package direct

import (
	"context"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

const status = "widget update widgets/status"

// exploreFake makes a campaign of three specs with two writes each. The last fails whenever breaks holds.
func exploreFake(t *testing.T, breaks func(p trial.Plan, struck func(schedule.Type) bool) bool) *reports.Report {
	return exploreShard(t, shards.Flag{}, 8, breaks)
}

func exploreShard(t *testing.T, shard shards.Flag, runs int, breaks func(p trial.Plan, struck func(schedule.Type) bool) bool) *reports.Report {
	launch := func(_ context.Context, p trial.Plan) (*outcome, error) {
		o := &outcome{plan: p}
		for _, name := range slices.DeleteFunc([]string{"T/a", "T/b", "T/c"}, func(name string) bool { return !p.Runs(name) }) {
			s := &trial.Spec{Name: name, Ended: true, Departures: p.Departures[name], Survey: schedule.Survey{Points: 9, Writes: []string{"widget create pods", status}}}
			if _, draws := p.Draws[name]; draws {
				s.Departures = []schedule.Departure{{Type: "lag", At: "pods"}, {Type: "slow", At: status}, {Type: "resync", At: "pods"}}
			}
			struck := func(t schedule.Type) bool {
				return slices.ContainsFunc(s.Departures, func(d schedule.Departure) bool { return d.Type == t })
			}
			if name == "T/c" && breaks(p, struck) {
				s.Failures = []reports.Finding{{Check: trial.Assertion, Key: "spec: c_test.go:9", Message: "not ready"}}
			}
			o.specs = append(o.specs, s)
		}
		return o, nil
	}
	report, err := explore(t.Context(), "example.com/widgets", protocol.Options{Seed: 1, Runs: runs, Jobs: 2, Shard: shard}, launch)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func specsOf(f reports.Finding) (names []string) {
	for _, step := range f.Replay.Steps {
		names = append(names, step.Name)
	}
	return names
}

func TestABugIsFoundByTheSweep(t *testing.T) {
	g := NewWithT(t)
	report := exploreFake(t, func(_ trial.Plan, struck func(schedule.Type) bool) bool { return struck("conflict") })
	g.Expect(report.Findings).To(ConsistOf(HaveField("Key", "spec: conflict at "+status)))
	g.Expect(specsOf(report.Findings[0])).To(Equal([]string{"T/c"}))
	g.Expect(report.Explored.Covered).To(ContainElement(reports.Coverage{Name: "faults at writes", Tried: 15, Total: 15}))
}

func TestASpecThatPassesWhenItWaitsIsFlaky(t *testing.T) {
	g := NewWithT(t)
	report := exploreFake(t, func(p trial.Plan, struck func(schedule.Type) bool) bool { return struck("slow") && p.Pace == "" })
	g.Expect(report.Verdict).To(Equal(reports.Passed))
	g.Expect(report.Questions).To(ConsistOf(HaveField("Check", trial.Flaky)))
	g.Expect(report.Questions[0].Replay.Departures).To(Equal([]reports.Departure{{Type: "slow", At: status}}))
}

func TestASpecThatCannotWaitProvesNoBug(t *testing.T) {
	report := exploreFake(t, func(p trial.Plan, struck func(schedule.Type) bool) bool { return struck("slow") || p.Pace != "" })
	NewWithT(t).Expect(report).To(And(HaveField("Findings", BeEmpty()), HaveField("Questions", ConsistOf(HaveField("Message", ContainSubstring("need not be a bug"))))))
}

func TestAFindingKeepsTheSpecThatItsOwnNeeds(t *testing.T) {
	report := exploreFake(t, func(p trial.Plan, struck func(schedule.Type) bool) bool { return struck("conflict") || !p.Runs("T/a") })
	NewWithT(t).Expect(report.Findings).To(ConsistOf(WithTransform(specsOf, Equal([]string{"T/a", "T/c"}))))
}

func TestASpecThatFailsUndisturbedGetsNoFaults(t *testing.T) {
	g := NewWithT(t)
	report := exploreFake(t, func(_ trial.Plan, struck func(schedule.Type) bool) bool {
		if struck("conflict") || struck("slow") {
			t.Error("it got a fault")
		}
		return true
	})
	g.Expect(report.Findings).To(ConsistOf(HaveField("Message", `"T/c" fails with no faults, and was left out: not ready`)))
	g.Expect(report.Explored.Covered).To(ContainElement(reports.Coverage{Name: "specs", Tried: 2, Total: 3}))
}

func TestShardsAddUpToTheWholeCampaign(t *testing.T) {
	g := NewWithT(t)
	onConflict := func(_ trial.Plan, struck func(schedule.Type) bool) bool { return struck("conflict") }
	for _, runs := range []int{2, 5, 12} {
		var parts []*reports.Report
		for i := range 3 {
			parts = append(parts, exploreShard(t, shards.Flag{Index: i + 1, Count: 3}, runs, onConflict))
		}
		whole := exploreShard(t, shards.Flag{}, runs, onConflict)
		merged, err := reports.Merge(parts...)
		g.Expect(merged, err).To(And(
			HaveField("Runs", runs), HaveField("Digest", whole.Digest), HaveField("Explored.Covered", whole.Explored.Covered),
			HaveField("Findings", ConsistOf(And(HaveField("Key", whole.Findings[0].Key), HaveField("Seed", whole.Findings[0].Seed)))),
		))
		g.Expect(reports.Merge(parts[1:]...)).Error().To(MatchError(ContainSubstring("shard 1/3 is missing")))
	}
}
