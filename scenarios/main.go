package scenarios

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/scenarios/internal/cli"
	"github.com/reconsim/reconsim/sim"
)

// Main is `reconsim run` with the operators of config compiled in. It exits the process:
// with 0 if all passed, 1 for a finding, 2 for bad input or usage, and 3 if the result
// is inconclusive. The word "run" may come first among the arguments, or be left out.
//
// Runs are made by worker processes, which are the same program started again. So what
// the program does before it calls Main, it does once in each of them.
func Main(config sim.Config) {
	command := Command(config)
	command.Use = strings.ReplaceAll(filepath.Base(os.Args[0]), " ", "-") + " PATH..."
	if len(os.Args) > 1 && os.Args[1] == "run" {
		command.SetArgs(os.Args[2:])
	}
	command.CompletionOptions.DisableDefaultCmd = true
	os.Exit(exit.Execute(command))
}

// Command returns what [Main] runs, as the subcommand "run" of a larger program.
// Unless all passed, it returns an error. That of a verdict has an ExitCode method.
func Command(config sim.Config) *cobra.Command {
	return cli.NewCommand(config)
}
