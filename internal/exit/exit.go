// Package exit runs a command and gives it the exit codes that every reconsim command shares.
package exit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/reports"
)

// A Code is an exit code. As an error it ends a command without a message.
type Code int

// The exit codes.
const (
	Passed       Code = 0
	Failed       Code = 1
	BadInput     Code = 2
	Inconclusive Code = 3
)

func (c Code) Error() string {
	return fmt.Sprintf("exit code %d", int(c))
}

// ExitCode lets programs that cannot import this package read the code.
func (c Code) ExitCode() int { return int(c) }

// For returns the error with which a command reports a verdict: nil if it passed.
func For(verdict reports.Verdict) error {
	switch verdict {
	case reports.Passed:
		return nil
	case reports.Failed:
		return Failed
	}
	return Inconclusive
}

// Publish ends a command with its report. It sets the known findings aside, writes the files if dir is
// not empty, and returns [For] of the verdict. It prints the report even if a file cannot be written,
// so that a campaign is never lost.
func Publish(command *cobra.Command, report *reports.Report, dir string, accepted known.Flags) error {
	filesErr := accepted.Apply(report)
	if dir != "" {
		filesErr = errors.Join(filesErr, report.WriteDir(dir))
	}
	if err := errors.Join(filesErr, report.WriteText(command.OutOrStdout())); err != nil {
		return err
	}
	return For(report.Verdict)
}

// Execute runs a command and returns the code to exit with. Any error but a [Code] is printed
// and means [BadInput]. The first interrupt cancels the command's context; the second kills the process.
func Execute(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(Usage)
	err := root.ExecuteContext(ctx)
	var code Code
	switch {
	case err == nil || errors.As(err, &code):
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		root.PrintErrf("%s: interrupted before the first run\n", root.Name())
		code = Inconclusive
	default:
		root.PrintErrf("%s: %s\n", root.Name(), plain.Clip(strings.TrimRight(err.Error(), "\n")))
		code = BadInput
	}
	return int(code)
}

// Usage adds to an error in the arguments where to find the right ones.
func Usage(command *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, command.CommandPath())
}
