package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/launch"
	"github.com/reconsim/reconsim/internal/shell"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/sim"
)

func newHuntCommand() *cobra.Command {
	options, run := launch.Options{Hunt: true}, scenarios.Command(sim.Config{})
	command := &cobra.Command{
		Use:   "hunt [PACKAGE] [flags] [-- ARGS]",
		Short: "Hunt for bugs in an operator's own main, with no test written",
		Long: `Hunt finds the operator's main package, manifests and samples, and runs the unmodified main
as its Deployment would, on a simulated cluster. It varies the samples, injects faults, and tells
the smallest story of each failure. ARGS are given to main, after those of its container.

It changes no file of the project. Main gets an in-memory network, and none of your environment.
Further settings go into reconsim.yaml. The first build compiles every dependency again.

Exit codes: 0 passed, 1 a finding, 2 bad input or usage, 3 inconclusive.`,
		Example: `  reconsim hunt
  reconsim hunt ./cmd/operator --manifests charts/operator --samples examples/basic.yaml
  reconsim hunt --from v1.4.0
  reconsim hunt --for 10m --report out -- --feature-gates=Backups=true`,
		DisableFlagsInUseLine: true,
		// The flags are checked as those of run are, which needs a path.
		Args: func(command *cobra.Command, _ []string) error { return run.Args(command, []string{"."}) },
		RunE: func(command *cobra.Command, args []string) error {
			packages := launching(command, args, &options)
			switch {
			case len(packages) > 1:
				return exit.Usage(command, errors.New("name one package; arguments for main go after --"))
			case len(packages) == 1 && slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(packages[0])):
				return exit.Usage(command, fmt.Errorf("%s is no package; give samples to --samples, and a scenario or replay file to `reconsim run --main PACKAGE`", packages[0]))
			case command.Flags().Changed("for") && options.Invocation.For <= 0:
				return exit.Usage(command, errors.New("--for needs a duration above zero, such as 10m"))
			}
			if len(packages) == 1 {
				options.Package = packages[0]
			}
			return launch.Run(command.Context(), options)
		},
	}
	flags := command.Flags()
	run.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "scenario" {
			flags.AddFlag(f)
		}
	})
	flags.Lookup("fail-fast").Usage = "end the hunt at its first finding"
	flags.Lookup("runs").Usage = "make at most `N` runs (default: 2,000)"
	flags.Lookup("seed").Usage = "let seed `S` pick what comes after the sweeps (default: a fresh one)"
	flags.Lookup("shard").Usage = "take share `I/N` of the hunt, from 1/N to N/N"
	addManifestsFlag(flags, &options)
	flags.StringVar(&options.From, "from", "", "also upgrade a cluster that the operator ran at the git revision `REV`")
	flags.StringArrayVar(&options.Samples, "samples", nil, "vary the objects in the file or folder at `PATH`; may be repeated (default: looked for)")
	flags.BoolVar(&options.Invocation.Strict, "strict", false, "fail for questions too")
	flags.DurationVar(&options.Invocation.For, "for", 0, "hunt for this `DURATION`, such as 10m, after the build")
	return command
}

func addManifestsFlag(flags *pflag.FlagSet, options *launch.Options) {
	flags.StringArrayVar(&options.Manifests, "manifests", nil,
		"install the operator from the kustomization, chart or YAML at `PATH`; may be repeated (default: looked for)")
}

// launching completes the options from a command line, and returns its arguments before "--".
func launching(command *cobra.Command, args []string, options *launch.Options) []string {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		args, options.Args = args[:dash], args[dash:]
	}
	options.Stdout, options.Stderr, options.Command = command.OutOrStdout(), command.ErrOrStderr(), shell.Line(shell.Program())
	command.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains([]string{"main", "manifests", "samples", "strict", "for", "from"}, f.Name) {
			options.Flags = append(options.Flags, "--"+f.Name+"="+f.Value.String())
		}
	})
	return args
}
