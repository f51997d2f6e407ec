package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/shards"
)

func newMergeCommand() *cobra.Command {
	var dir string
	var accepted known.Flags
	command := &cobra.Command{
		Use:   "merge PATH...",
		Short: "Join the reports of a campaign's shards",
		Long: `Merge joins the reports that run, hunt or envtest wrote with "--shard I/N --report DIR"
into one, and exits by its verdict. A PATH is a report.json, its folder, or a folder of
such folders. A missing or doubled shard is an error.`,
		Example: "  reconsim merge shards --report report",
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return exit.Usage(command, errors.New("name the reports to merge"))
			}
			if err := accepted.Load(); err != nil {
				return err
			}
			report, err := shards.Merge(paths, dir, accepted.Apply)
			if err != nil {
				return err
			}
			if err := report.WriteText(command.OutOrStdout()); err != nil {
				return err
			}
			return exit.For(report.Verdict)
		},
	}
	command.Flags().StringVar(&dir, "report", "", "write the report in every format into `DIR`")
	accepted.Register(command.Flags())
	return command
}
