package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exact"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/internal/suites"
	"github.com/reconsim/reconsim/internal/suites/protocol"
)

type envtestCommand struct {
	protocol.Options
	report string
	known  known.Flags
}

func newEnvtestCommand() *cobra.Command {
	e := &envtestCommand{}
	command := &cobra.Command{
		Use:   "envtest [flags] [go test arguments]",
		Short: "Run existing envtest suites on the simulator, and under faults",
		Long: `Envtest is go test, except that envtest.Environment starts the simulated cluster in place of
kube-apiserver and etcd, and that a package which imports envtest runs in virtual time.
It needs no binaries, and changes no file of your project. Arguments, output and the exit code
are those of go test. The first build is slow, since every package is compiled again.

With --runs, the specs are a campaign: they run that many times while faults hit the operator,
and the output is a report. The flags below need both their dashes.`,
		Example: `  reconsim envtest ./...
  reconsim envtest -coverprofile cover.out ./internal/controller -ginkgo.v
  reconsim envtest --runs 50 --report out ./...`,
		DisableFlagParsing: true,
		RunE:               e.run,
	}
	flags := command.Flags()
	flags.IntVar(&e.Runs, "runs", 0, "run the specs `N` times under faults")
	flags.Uint64Var(&e.Seed, "seed", 0, "the first `seed`, which decides random numbers and the order of goroutines (default 1)")
	flags.IntVar(&e.Jobs, "jobs", runtime.GOMAXPROCS(0), "make `N` runs of a package at a time")
	flags.StringVar(&e.report, "report", "", "write the report and the replay files into `DIR`")
	flags.StringVar(&e.Replay, "replay", "", "make only the run that a replay `FILE` holds")
	flags.StringSliceVar(&e.Builtins, "enable-builtins", nil, "run the built-in controllers with these `names`, or all; envtest has none")
	e.Shard.Register(flags)
	e.known.Register(flags)
	return command
}

func (e *envtestCommand) run(command *cobra.Command, args []string) error {
	args, err := suites.Split(args, command.Flags())
	if err != nil {
		return exit.Usage(command, err)
	}
	if help, _ := command.Flags().GetBool("help"); help || len(args) > 0 && args[0] == "-h" {
		return command.Help()
	}
	if err := reportdir.Prepare(e.report); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	switch campaign := e.Runs > 0 || e.Replay != ""; {
	case command.Flags().Changed("runs") && e.Runs < 1 || e.Jobs < 1:
		return exit.Usage(command, errors.New("--runs and --jobs must be at least 1"))
	case e.Shard.Count > 0 && (e.Runs == 0 || e.Replay != ""):
		return exit.Usage(command, errors.New("--shard divides the runs of a campaign; give it --runs, and no --replay"))
	case campaign:
		return e.explore(command, args)
	case e.report != "" || e.known.Given():
		return exit.Usage(command, errors.New("--report, --known and --write-known are for a campaign; add --runs"))
	}
	goTest, err := suites.GoTest(command.Context(), e.Options, args)
	if err != nil {
		return err
	}
	return exact.Become(goTest)
}

func (e *envtestCommand) explore(command *cobra.Command, args []string) error {
	if err := e.known.Load(); err != nil {
		return err
	}
	e.Seed = cmp.Or(e.Seed, 1)
	report, err := suites.Explore(command.Context(), e.Options, args, command.ErrOrStderr())
	if err != nil {
		return err
	}
	return exit.Publish(command, report, e.report, e.known)
}
