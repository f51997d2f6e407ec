package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/scaffold"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first test and scenario for a kubebuilder project",
		Long: `Init reads a kubebuilder project's PROJECT file, CRDs, samples, webhooks and role.yaml, and the
wiring in its main package. It writes a test beside the project's Ginkgo suite, and a scenario
under test/reconsim. It overwrites nothing. Run "make manifests" first.`,
		Args: cobra.MaximumNArgs(1),
		RunE: runInit,
	}
}

func runInit(command *cobra.Command, args []string) error {
	plan, err := scaffold.New(strings.Join(args, ""))
	if err != nil {
		return err
	}
	written, kept, err := plan.Write()
	list := func(title string, lines []string) {
		if len(lines) > 0 {
			_, _ = fmt.Fprintf(command.OutOrStdout(), "%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	list("Wrote", written)
	list("Left alone, since they exist", kept)
	if err == nil {
		list("Note", plan.Notes)
		list("Next, in "+plan.Root, plan.Commands)
	}
	return err
}
