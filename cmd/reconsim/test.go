package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exact"
)

func newTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [go test arguments]",
		Short: "Run go test in exact mode",
		Long: `Test runs go test with a seeded Go runtime, so that every seed repeats exactly, even for a
controller that ranges over maps, races goroutines or holds a lock across API calls.

Arguments, output, signals and the exit code are those of go test. The runtime is a build overlay,
made from your own GOROOT and kept in your cache folder; GOROOT is not changed. The first build is
slow, since every package is compiled again. On a Go that the overlay does not fit, test says so
and uses standard mode.

For an IDE, Delve, go build or the ginkgo command, give one of these as the only argument:

  --print-flags   print the build flag of exact mode
  --print-env     print shell commands that put every go command into exact mode`,
		Example: `  reconsim test ./...
  reconsim test -race -run TestWebApp ./internal/controller
  dlv test --build-flags="$(reconsim test --print-flags)"
  eval "$(reconsim test --print-env)"; ginkgo ./...`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  runTest,
	}
}

func runTest(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "-h", "-help", "--help":
			return command.Help()
		case "--print-flags", "--print-env":
			if len(args) > 1 {
				return fmt.Errorf("%s takes no other arguments", args[0])
			}
			return printExactMode(command, args[0] == "--print-env")
		}
	}
	goTest, err := exact.GoTest(command.Context(), args, command.ErrOrStderr())
	if err != nil {
		return err
	}
	return exact.Become(goTest)
}

func printExactMode(command *cobra.Command, asEnvironment bool) error {
	toolchain, overlay, err := exact.ForFolder(command.Context(), "")
	if err == nil {
		overlay, err = overlay.WithFlags(toolchain)
	}
	if err != nil {
		return err
	}
	text := overlay.Flag() + "\n"
	if asEnvironment {
		text = overlay.Exports(toolchain)
	} else if len(overlay.Env) > 0 {
		return fmt.Errorf("%s is in the module cache, where a flag alone cannot overlay it; use --print-env", toolchain.Version)
	}
	_, err = fmt.Fprint(command.OutOrStdout(), text)
	return err
}
