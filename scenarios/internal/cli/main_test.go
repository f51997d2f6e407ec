package cli

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

func TestTheCommandsOfAStrictHunt(t *testing.T) {
	r := &run{runs: 40, main: &deployed.Setup{Hunt: "hunt.json", Invocation: deployed.Invocation{
		Repeat: []string{"go run ./tool", "hunt", "./my cmd"}, Replay: []string{"go run ./tool", "run", "--main", "./my cmd"}, Strict: true,
	}}}
	report := &reports.Report{Seed: 7, Questions: []reports.Finding{{Replay: &reports.Replay{}}}}
	r.finishMain(report, &plan.Plan{File: "hunt.json", Samples: []client.Object{&corev1.ConfigMap{}}})
	NewWithT(t).Expect(report.Findings).To(ConsistOf(And(
		HaveField("Repeat", "go run ./tool hunt './my cmd' --seed 7 --runs 40 --strict"),
		HaveField("Rerun", "go run ./tool run --main './my cmd' {}"))))
}
