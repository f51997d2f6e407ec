package sim_test

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func webappConfig() sim.Config {
	return sim.Config{Scheme: apis.NewScheme(), CRDs: []string{apis.CRDs()}, Operators: []sim.Operator{sim.Manager("webapp", webapp.Setup)}}
}

func webappSteps() []sim.Step {
	app := &apis.WebApp{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	return []sim.Step{sim.Apply(app), sim.Settle(), sim.Patch(app, `{"spec":{"replicas":5}}`), sim.Settle(), sim.Delete(app)}
}

func TestWebApp(t *testing.T) {
	config := webappConfig()
	config.Seed, config.Runs = 1, 10
	sim.Test(t, config, webappSteps()...)
}

func BenchmarkWebApp(b *testing.B) {
	config := webappConfig()
	config.Seed, config.Runs = 1, b.N
	report, err := sim.Explore(context.Background(), config, webappSteps()...)
	if err != nil || report.Verdict != reports.Passed {
		b.Fatal(err, report)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
	b.ReportMetric(float64(report.Explored.Moves)/float64(b.N), "moves/run")
}
