package main

import (
	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/sim"
)

func newRunCommand() *cobra.Command {
	command := scenarios.Command(sim.Config{
		Scheme: apis.NewScheme(),
		Operators: []sim.Operator{
			sim.Manager("webapp", webapp.Setup),
			sim.Process("replicas", replicas.Run),
			sim.Process("replicas-no-expectations", replicas.RunWithoutExpectations),
		},
	})
	command.Long += `

The operators here are the samples webapp, replicas and replicas-no-expectations.
To run your own, call scenarios.Main from a small program.`
	command.Example = `  reconsim run scenarios/examples
  reconsim run scale-up.yaml --runs 1000 --report out
  reconsim run out/replays/scale-up-converged-7.replay.json`
	return command
}
