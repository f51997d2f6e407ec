// Reconsim runs Kubernetes controllers through seeded faults on a simulated cluster.
//
// It exits with 0 if all passed, 1 for a finding, 2 for bad input or usage, and 3 if
// the result is inconclusive. Run "reconsim --help" for the commands.
package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	_ "github.com/reconsim/reconsim" // The source that hunt and envtest build into projects.
	"github.com/reconsim/reconsim/internal/exit"
)

func main() {
	os.Exit(exit.Execute(newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "reconsim",
		Short: "A deterministic simulator for Kubernetes controllers",
		Long: `reconsim runs Kubernetes controllers through seeded schedules of lag, watch drops,
API errors and crashes, and tells the smallest story in which one fails to converge.

Exit codes: 0 passed, 1 a finding, 2 bad input or usage, 3 inconclusive.`,
		Version: version(),
	}
	root.AddCommand(
		newHuntCommand(),
		newRunCommand(),
		newServeCommand(),
		newInitCommand(),
		newTestCommand(),
		newEnvtestCommand(),
		newMergeCommand(),
	)
	return root
}

// version is the one that the go command stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
