//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func measureHunt() ([]row, error) {
	theirs, err := envtestStart()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(os.Args[0], "hunt")
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	spent, err := timed(cmd)
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s, and %s of processor time; envtest starts in %s", took(spent.Time), took(spent.ProcessorTime), took(theirs))
	return []row{atMost(15, ratio(spent.Time, theirs), "The default hunt of `webapp`, in envtest starts", measured)}, nil
}

// huntChild counts only a hunt that passed: one that fails does other work.
func huntChild() {
	config := sim.Config{Scheme: apis.NewScheme(), CRDs: []string{apis.CRDs()}, Operators: []sim.Operator{sim.Manager("webapp", webapp.Setup)}, Seed: 1}
	report, err := sim.Hunt(context.Background(), config, &apis.WebApp{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
	must(err)
	if report.Verdict != reports.Passed {
		log.Fatal(report)
	}
}
