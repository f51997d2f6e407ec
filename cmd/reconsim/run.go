package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/launch"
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
With --main the operator is your own main package, found and run as by "reconsim hunt",
and arguments after -- are given to it.`
	command.Example = `  reconsim run scenarios/examples
  reconsim run scale-up.yaml --runs 1000 --report out
  reconsim run --main ./cmd test/scenarios
  reconsim run out/replays/scale-up-converged-7.replay.json`
	addMain(command)
	return command
}

// addMain lets the command run its files against a real main.
func addMain(command *cobra.Command) {
	var options launch.Options
	command.Flags().StringVar(&options.Package, "main", "", "run the files against the real main in `PACKAGE`")
	addManifestsFlag(command.Flags(), &options)
	command.Flags().StringArrayVar(&options.Samples, "samples", nil,
		"take the Secrets of a hunt's replay file from the file or folder at `PATH`; may be repeated (default: looked for)")
	command.Flags().StringVar(&options.From, "from", "", "take the earlier release of a hunt's replay file from the git revision `REV`")
	runSamples := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if flags := command.Flags(); !flags.Changed("main") {
			for _, name := range []string{"manifests", "samples", "from"} {
				if flags.Changed(name) {
					return exit.Usage(command, errors.New("--"+name+" needs --main"))
				}
			}
			return runSamples(command, args)
		}
		paths := launching(command, args, &options)
		if len(paths) == 0 {
			return exit.Usage(command, errors.New("name at least one scenario file or folder, before --"))
		}
		for _, path := range paths {
			if _, err := input.IsFolder(path); err != nil {
				return err
			}
		}
		options.Flags, options.Paths = slices.Concat(options.Flags, []string{"--"}, paths), paths
		return launch.Run(command.Context(), options)
	}
}
