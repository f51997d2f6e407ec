package main

import (
	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exact"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/suites"
	"github.com/reconsim/reconsim/internal/suites/protocol"
)

func newEnvtestCommand() *cobra.Command {
	var options protocol.Options
	command := &cobra.Command{
		Use:   "envtest [flags] [go test arguments]",
		Short: "Run existing envtest suites on the simulator",
		Long: `Envtest is go test, except that envtest.Environment starts the simulated cluster in place of
kube-apiserver and etcd, and that a package which imports envtest runs in virtual time.
It needs no binaries, and changes no file of your project.

Arguments, output and the exit code are those of go test. The flags below need both their dashes.
The first build is slow, since every package is compiled again.`,
		Example: `  reconsim envtest ./...
  reconsim envtest -race -coverprofile cover.out ./internal/controller -ginkgo.v`,
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			args, err := suites.Split(args, command.Flags())
			if err != nil {
				return exit.Usage(command, err)
			}
			if help, _ := command.Flags().GetBool("help"); help || len(args) > 0 && args[0] == "-h" {
				return command.Help()
			}
			goTest, err := suites.GoTest(command.Context(), options, args)
			if err != nil {
				return err
			}
			return exact.Become(goTest)
		},
	}
	flags := command.Flags()
	flags.Uint64Var(&options.Seed, "seed", 0, "what decides random numbers and the order of goroutines")
	flags.StringSliceVar(&options.Builtins, "enable-builtins", nil, "built-in controllers to run, by `names`, or all; envtest has none")
	return command
}
