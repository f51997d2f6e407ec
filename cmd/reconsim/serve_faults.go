package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/sim/server"
)

// faultFlags are those of serve that concern an operator under faults.
type faultFlags struct {
	server.Faults
	reportDir string
}

func (f *faultFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.Names, "faults", nil, "the faults that hit the operator: all, none, or `NAMES` such as lag,conflict")
	flags.Uint64Var(&f.Seed, "seed", 0, "draw the faults from seed `S` (default: a fresh one)")
	flags.StringVar(&f.Kubeconfig, "operator-kubeconfig", "", "the `FILE` to write for the operator (default: that of --kubeconfig, with .operator added)")
	flags.StringVar(&f.reportDir, "report", "", "write the report into `DIR` when the cluster stops")
}

// addTo refuses the other flags without --faults, since they would have no effect.
func (f *faultFlags) addTo(options *server.Options) error {
	if err := reportdir.Prepare(f.reportDir); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	if len(f.Names) > 0 {
		f.Kubeconfig, options.Faults = cmp.Or(f.Kubeconfig, options.Kubeconfig+".operator"), &f.Faults
	} else if f.Seed != 0 || f.Kubeconfig != "" || f.reportDir != "" {
		return errors.New("--seed, --report and --operator-kubeconfig need --faults; give --faults none for the checks alone")
	}
	return nil
}

func (f *faultFlags) announce(command *cobra.Command, cluster *server.Server) {
	if report := cluster.Report(); report != nil {
		fmt.Fprintf(command.OutOrStdout(), "Give the operator the kubeconfig %s. Faults hit only that, from seed %d.\n", f.Kubeconfig, report.Seed)
	}
}

func (f *faultFlags) publish(command *cobra.Command, cluster *server.Server) error {
	if report := cluster.Report(); report != nil {
		return exit.Publish(command, report, f.reportDir, known.Flags{})
	}
	return nil
}
